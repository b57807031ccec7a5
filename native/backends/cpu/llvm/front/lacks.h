/* Says what a name or a header belongs to, when clang finds none and NVIDIA's Toolkit may have it.
 */
#ifndef PLW_CPU_LLVM_FRONT_LACKS_H
#define PLW_CPU_LLVM_FRONT_LACKS_H

#include <clang/Basic/Diagnostic.h>

#include <optional>
#include <string>

namespace plw
{

struct Lack {
    std::string text; /* in place of clang's */
    bool is_gap;      /* else it may as well be the source's mistake */
};

/* `word` is the identifier at the diagnostic's place. */
std::optional<Lack> find_lack(const clang::Diagnostic &diagnostic, llvm::StringRef word);

} // namespace plw

#endif
