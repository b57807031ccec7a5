/* The function that `placewire eval` calls. The macro __PLW_ENTRY names it, and the module exports
 * it as "solution", with or without extern "C". */
#ifndef PLW_CPU_LLVM_HOST_ENTRY_H
#define PLW_CPU_LLVM_HOST_ENTRY_H

namespace clang
{
class CompilerInstance;
}

namespace plw
{

/* Call it before the source is read. Without the macro, nothing is exported. */
void export_entry(clang::CompilerInstance &compiler);

} // namespace plw

#endif
