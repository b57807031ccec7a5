#include "native/backends/cpu/llvm/host/entry.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>

using namespace llvm;

namespace plw
{
namespace
{

/* With its namespaces and template arguments. It is empty for a function of C. */
std::string cpp_name_of(const Function &function)
{
    ItaniumPartialDemangler demangler;
    std::string symbol = function.getName().str();
    if (demangler.partialDemangle(symbol.c_str()))
        return "";
    std::unique_ptr<char, decltype(&free)> name(demangler.getFunctionName(nullptr, nullptr), free);
    return name ? name.get() : "";
}

/* Among overloads, only extern "C" says which is meant. */
Function *find_entry(Module &module, const std::string &name)
{
    SmallVector<Function *> overloads;
    for (Function &function : module) {
        if (function.isDeclaration() || function.hasLocalLinkage())
            continue;
        if (function.getName() == name)
            return &function;
        if (cpp_name_of(function) == name)
            overloads.push_back(&function);
    }
    return overloads.size() == 1 ? overloads.front() : nullptr;
}

struct EntryPass : PassInfoMixin<EntryPass> {
    std::string entry_name;

    PreservedAnalyses run(Module &module, ModuleAnalysisManager &) const
    {
        if (Function *entry = find_entry(module, entry_name))
            entry->addFnAttr("wasm-export-name", "solution");
        return PreservedAnalyses::all();
    }
};

class MacroWatch : public clang::PPCallbacks
{
  public:
    explicit MacroWatch(clang::CompilerInstance &compiler) : compiler(compiler)
    {
    }

    void MacroDefined(const clang::Token &macro, const clang::MacroDirective *directive) override
    {
        ArrayRef<clang::Token> tokens = directive->getMacroInfo()->tokens();
        if (!macro.getIdentifierInfo()->isStr("__PLW_ENTRY") || tokens.empty())
            return;
        EntryPass pass = {{}, compiler.getPreprocessor().getSpelling(tokens.front())};
        compiler.getCodeGenOpts().PassBuilderCallbacks.emplace_back([pass](PassBuilder &builder) {
            builder.registerPipelineStartEPCallback(
                [pass](ModulePassManager &passes, auto...) { passes.addPass(EntryPass(pass)); });
        });
    }

  private:
    clang::CompilerInstance &compiler;
};

} // namespace

void export_entry(clang::CompilerInstance &compiler)
{
    compiler.getPreprocessor().addPPCallbacks(std::make_unique<MacroWatch>(compiler));
}

} // namespace plw
