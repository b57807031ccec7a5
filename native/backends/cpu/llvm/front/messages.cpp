#include "native/backends/cpu/llvm/front/messages.h"

#include "native/backends/cpu/llvm/front/lacks.h"

#include <clang/Basic/Cuda.h>
#include <clang/Basic/DiagnosticLex.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Basic/IdentifierTable.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/Support/FormatVariadic.h>

using clang::DiagnosticsEngine;
using clang::SourceLocation;
using llvm::StringRef;

namespace plw
{
namespace
{

constexpr size_t max_errors = 20;
constexpr size_t max_kept_messages = 2000;
constexpr size_t max_notes = 8;
constexpr size_t max_excerpt_width = 200;

unsigned gap_id(DiagnosticsEngine &engine)
{
    return engine.getCustomDiagID(DiagnosticsEngine::Fatal, "%0");
}

/* The line, and under it a mark at the column. */
std::string quote(const clang::SourceManager &sources, SourceLocation location, unsigned number)
{
    auto [file, offset] = sources.getDecomposedLoc(location);
    size_t column = sources.getColumnNumber(file, offset) - 1;
    StringRef line = sources.getBufferData(file).substr(offset - column, max_excerpt_width + 1);
    line = line.take_until([](char character) { return character == '\n' || character == '\r'; });
    if (line.size() > max_excerpt_width || line.contains("__plw"))
        return "";
    std::string indent;
    for (char character : line.take_front(column))
        indent += character == '\t' ? '\t' : ' ';
    return llvm::formatv("{0,5} | {1}\n      | {2}^\n", number, line, indent);
}

bool is_misspelling(const clang::Diagnostic &diagnostic, StringRef word)
{
    unsigned id = diagnostic.getID();
    if (id != clang::diag::err_undeclared_var_use &&
        id != clang::diag::err_undeclared_var_use_suggest)
        return false;
    static const StringRef later_keywords[] = {"char8_t", "concept", "consteval", "constinit",
                                               "requires"};
    return !llvm::is_contained(later_keywords, word);
}

bool is_launch_from_device(const clang::Diagnostic &diagnostic)
{
#if LLVM_VERSION_MAJOR >= 22
    return diagnostic.getID() == clang::diag::err_cuda_device_kernel_launch_require_rdc;
#else
    return diagnostic.getID() == clang::diag::err_ref_bad_target &&
           diagnostic.getRawArg(0) == static_cast<unsigned>(clang::CUDAFunctionTarget::Global);
#endif
}

bool is_of_host_callee(const clang::Diagnostic &note)
{
    constexpr unsigned callee_argument = 3;
    return note.getID() == clang::diag::note_ovl_candidate_bad_target &&
           note.getRawArg(callee_argument) ==
               static_cast<unsigned>(clang::CUDAFunctionTarget::Host);
}

StringRef word_at(const clang::SourceManager &sources, SourceLocation location)
{
    const char *start = sources.getCharacterData(sources.getSpellingLoc(location));
    const char *end = start;
    while (llvm::isAlnum(*end) || *end == '_')
        end++;
    return {start, static_cast<size_t>(end - start)};
}

} // namespace

bool is_users(const clang::SourceManager &sources, SourceLocation location)
{
    clang::OptionalFileEntryRef file = sources.getFileEntryRefForID(sources.getFileID(location));
    if (!file || file->getName().starts_with(stand_in_directory))
        return false;
    return !file->getName().starts_with("/") || !sources.isInSystemHeader(location);
}

std::string name_files(const Request &request, std::string text)
{
    auto replace_all = [&](const std::string &path, const std::string &name) {
        for (size_t at = 0; (at = text.find(path, at)) != std::string::npos; at += name.size())
            text.replace(at, path.size(), name);
    };
    if (!request.header_directory.empty())
        replace_all(request.header_directory + "/", "");
    replace_all(request.source, request.file_name);
    return text;
}

Remark MessageList::make_remark(const clang::SourceManager &sources, SourceLocation location) const
{
    Remark remark;
    if (!is_users(sources, location))
        return remark;
    remark.location = location;
    clang::PresumedLoc presumed = sources.getPresumedLoc(location);
    StringRef file = presumed.getFilename();
    if (file.starts_with(listed_place)) {
        remark.place = file.str();
        return remark;
    }
    remark.place = llvm::formatv("{0}:{1}:{2}", name_files(request, file.str()), presumed.getLine(),
                                 presumed.getColumn());
    remark.excerpt = quote(sources, location, presumed.getLine());
    return remark;
}

/* A message from inside a library moves to the first place of the user's that its notes give. */
void MessageList::add_note(Remark note)
{
    if (messages.empty())
        return;
    Message &message = messages.back();
    if (note.location.isValid() && message.location.isInvalid()) {
        message.location = note.location;
        message.place = note.place;
        message.excerpt = note.excerpt;
    } else if (message.notes.size() < max_notes && !StringRef(note.text).contains("__plw")) {
        message.notes.push_back(std::move(note));
    }
}

/* Clang gives the cause only in a note, and a client may show no more than the error. */
void MessageList::explain_host_call()
{
    StringRef advice = "; device code cannot call a host function, so declare it __device__";
    if (!messages.empty() && !StringRef(messages.back().text).ends_with(advice))
        messages.back().text += advice;
}

void MessageList::HandleDiagnostic(DiagnosticsEngine::Level level,
                                   const clang::Diagnostic &diagnostic)
{
    DiagnosticConsumer::HandleDiagnostic(level, diagnostic);
    bool is_error = level >= DiagnosticsEngine::Error;
    if (messages.size() >= max_kept_messages && (!is_error || getNumErrors() > max_errors))
        return;
    llvm::SmallString<128> text;
    diagnostic.FormatDiagnostic(text);

    SourceLocation location = diagnostic.getLocation();
    const clang::SourceManager *sources =
        location.isValid() ? &diagnostic.getSourceManager() : nullptr;
    Remark remark = sources ? make_remark(*sources, sources->getFileLoc(location)) : Remark();
    remark.text = name_files(request, text.str().str());
    if (level == DiagnosticsEngine::Note) {
        if (is_of_host_callee(diagnostic) && remark.location.isValid())
            explain_host_call();
        add_note(std::move(remark));
        return;
    }

    Message message;
    message.id = diagnostic.getID();
    message.is_error = is_error;
    message.is_fatal = level == DiagnosticsEngine::Fatal;
    message.is_gap =
        diagnostic.getID() == gap_id(const_cast<DiagnosticsEngine &>(*diagnostic.getDiags()));
    message.is_of_shared_object = diagnostic.getID() == clang::diag::err_shared_var_init ||
                                  diagnostic.getID() == clang::diag::err_cuda_extern_shared;
    message.is_of_device_object = diagnostic.getID() == clang::diag::err_dynamic_var_init;
    if (is_launch_from_device(diagnostic)) {
        message.is_gap = true;
        remark.text = "dynamic parallelism (a launch from a kernel) is not supported on cpu";
    }
    message.is_of_listing = StringRef(remark.place).starts_with(listed_place);
    if (sources) {
        StringRef word = word_at(*sources, location);
        if (message.id == clang::diag::err_no_template && (word == "texture" || word == "surface"))
            remark.text = ("CUDA 12 dropped " + word + " references (" + word + "<...>); use " +
                           word + " objects")
                              .str();
        if (std::optional<Lack> lack = find_lack(diagnostic, word)) {
            remark.text = lack->text;
            message.is_gap = lack->is_gap;
        }
        message.is_misspelling = is_misspelling(diagnostic, word);
        Remark in_macro = make_remark(*sources, sources->getSpellingLoc(location));
        message.spelling = in_macro.location;
        in_macro.text = "expanded from this macro";
        if (in_macro.location.isValid() && in_macro.location != remark.location)
            message.notes.push_back(std::move(in_macro));
        /* Failing a better place, it is at the #include that led to it. */
        SourceLocation includer = sources->getFileLoc(location);
        while (includer.isValid() && !is_users(*sources, includer))
            includer = sources->getIncludeLoc(sources->getFileID(includer));
        if (remark.location.isInvalid())
            remark.place = make_remark(*sources, includer).place;
    }
    message.is_lack_of_server =
        remark.place.empty() && diagnostic.getID() == clang::diag::err_pp_file_not_found;
    if (remark.place.empty())
        remark.place = request.file_name;
    static_cast<Remark &>(message) = std::move(remark);
    messages.push_back(std::move(message));
}

void report_error(DiagnosticsEngine &engine, SourceLocation location, const std::string &text)
{
    engine.Report(location, engine.getCustomDiagID(DiagnosticsEngine::Error, "%0")) << text;
}

void report_gap(DiagnosticsEngine &engine, SourceLocation location, const std::string &text)
{
    engine.Report(location, gap_id(engine)) << text;
}

void write_messages(const std::vector<Message> &messages, Log &log)
{
    size_t error_count = 0;
    for (const Message &message : messages) {
        if (message.is_error && error_count++ == max_errors)
            return;
        if (message.is_lack_of_server)
            log.lack_of_server = message.text;
        std::string text = message.text;
        if (message.is_of_listing && StringRef(text).contains("__plw"))
            text = "the name must be that of one __global__ function, which returns void";
        if (message.is_error)
            log.add_error(message.place, text, message.is_gap);
        else
            log.text += message.place + ": warning: " + text + "\n";
        log.text += message.excerpt;
        if (message.is_of_listing)
            continue;
        for (const Remark &note : message.notes) {
            const std::string &place = note.place.empty() ? message.place : note.place;
            log.text += place + ": note: " + note.text + "\n" + note.excerpt;
        }
    }
}

} // namespace plw
