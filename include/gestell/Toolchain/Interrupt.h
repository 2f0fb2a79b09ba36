// Leaves no child and no scratch file behind when a program is interrupted.

#ifndef GESTELL_TOOLCHAIN_INTERRUPT_H
#define GESTELL_TOOLCHAIN_INTERRUPT_H

namespace gestell {

/// Makes SIGINT, SIGTERM and SIGHUP end every running tool and remove every
/// scratch file before they end this process, and turns a closed pipe or a file
/// size limit into a write error. A program's main calls it before it starts a
/// thread; a library never does.
void endCleanlyOnSignals();

/// Makes a lack of memory or of threads clean up likewise, and end the process
/// with a message from \p Program and with \p Status.
void endCleanlyWhenExhausted(const char *Program, int Status);

} // namespace gestell

#endif
