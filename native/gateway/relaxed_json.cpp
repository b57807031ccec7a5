#include "native/gateway/relaxed_json.h"

#include <cstring>
#include <rapidjson/encodedstream.h>
#include <rapidjson/error/en.h>
#include <rapidjson/memorystream.h>
#include <rapidjson/reader.h>
#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

namespace
{

// Numbers pass as they were written, so a comment elsewhere cannot change how one is rounded.
struct StrictWriter : rapidjson::Writer<rapidjson::StringBuffer> {
    using Writer::Writer;

    // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): the reader is a template.
    bool RawNumber(const char *digits, rapidjson::SizeType size, bool /*copies*/)
    {
        return RawValue(digits, size, rapidjson::kNumberType);
    }
};

} // namespace

char *plw_json_make_strict(const char *text, size_t size, plw_json_mistake *mistake)
{
    using namespace rapidjson;
    // Without the last, deep nesting would overflow the stack.
    constexpr unsigned flags = kParseCommentsFlag | kParseTrailingCommasFlag |
                               kParseNumbersAsStringsFlag | kParseIterativeFlag;
    MemoryStream bytes(text, size);
    EncodedInputStream<UTF8<>, MemoryStream> input(bytes);
    StringBuffer strict;
    StrictWriter writer(strict);
    const ParseResult result = Reader().Parse<flags>(input, writer);
    if (result.IsError()) {
        *mistake = {result.Offset(), GetParseError_En(result.Code())};
        return nullptr;
    }
    *mistake = {0, "There is no memory for it."};
    return strdup(strict.GetString());
}
