gestell_plugin(GestellMLIRPlugin USES MLIR)
