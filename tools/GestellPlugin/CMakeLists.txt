gestell_plugin(GestellPlugin USES Passes)
