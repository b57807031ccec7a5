#include "native/gateway/relaxed_json.h"

#include <cstring>
#include <rapidjson/encodedstream.h>
#include <rapidjson/error/en.h>
#include <rapidjson/memorystream.h>
#include <rapidjson/reader.h>
#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

char *plw_json_make_strict(const char *text, size_t size, plw_json_mistake *mistake)
{
    using namespace rapidjson;
    // Without the last, deep nesting would overflow the stack.
    constexpr unsigned flags = kParseCommentsFlag | kParseTrailingCommasFlag | kParseIterativeFlag;
    MemoryStream bytes(text, size);
    EncodedInputStream<UTF8<>, MemoryStream> input(bytes);
    StringBuffer strict;
    Writer<StringBuffer> writer(strict);
    const ParseResult result = Reader().Parse<flags>(input, writer);
    if (result.IsError()) {
        *mistake = {result.Offset(), GetParseError_En(result.Code())};
        return nullptr;
    }
    *mistake = {0, "There is no memory for it."};
    return strdup(strict.GetString());
}
