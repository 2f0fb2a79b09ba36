// Turns gestell-run's types into JSON and back.

#include "Formats.h"
#include <cerrno>
#include <cmath>
#include <cstring>
#include <fstream>
#include <nlohmann/json.hpp>
#include <sstream>
#include <unistd.h>

namespace fs = std::filesystem;

namespace gestell::run {
namespace {

using Json = nlohmann::ordered_json;

constexpr int LaunchFileSchema = 1;
constexpr int VariantsSchema = 1;

template <class T> Json orNull(const std::optional<T> &Value) {
  return Value ? Json(*Value) : Json();
}

/// No clock here is finer than a nanosecond.
double roundUs(double Us) { return std::round(Us * 1000) / 1000; }

std::string print(const Json &Value) {
  return Value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Json encode(const Reason &Why) {
  return {{"code", Why.Code}, {"reason", Why.Text}};
}

Json encode(const Device &Gpu) {
  return {{"name", Gpu.Name}, {"arch", Gpu.Arch}};
}

Json encode(const Agreement &Found) {
  Json Out = {{"identical", Found.Identical}};
  if (!Found.Identical)
    Out["max_error"] = orNull(Found.MaxError);
  return Out;
}

Json encode(const Buffer &Memory) {
  std::ostringstream Address;
  Address << "0x" << std::hex << Memory.Address;
  Json Out = {{"address", Address.str()}, {"bytes", Memory.Bytes}};
  if (!Memory.Contents.empty())
    Out["contents"] = Memory.Contents;
  return Out;
}

Json encode(const VariantResult &Result) {
  Json Out = {{"code_sha256", Result.CodeSha256},
              {"us", Result.Us ? Json(roundUs(*Result.Us)) : Json()},
              {"same_result", orNull(Result.SameResult)}};
  if (Result.MaxError)
    Out["max_error"] = *Result.MaxError;
  if (Result.Failure)
    Out["failure"] = encode(*Result.Failure);
  return Out;
}

Json encode(const Variant &Code) {
  return {{"kernel", Code.Kernel},
          {"cubin", Code.Cubin},
          {"code_sha256", Code.CodeSha256},
          {"base", Code.IsBase},
          {"may_change_rounding", Code.MayChangeRounding}};
}

Json encode(const FailedCode &Failed) {
  return {{"kernel", Failed.Kernel},
          {"code_sha256", Failed.CodeSha256},
          {"failure", encode(Failed.Why)}};
}

template <class T> Json encode(const std::vector<T> &Items) {
  Json Out = Json::array();
  for (const T &Item : Items)
    Out.push_back(encode(Item));
  return Out;
}

Json encode(const Launch &Launched) {
  Json Out = {{"kernel", Launched.Shape.Kernel},
              {"grid", Launched.Shape.Grid},
              {"block", Launched.Shape.Block},
              {"dynamic_shared", Launched.Shape.DynamicShared}};
  if (Launched.Params) {
    Out["params"] = *Launched.Params;
    Out["buffers"] = encode(Launched.Buffers);
  }
  if (Launched.Count)
    Out["count"] = Launched.Count;
  if (Launched.Us)
    Out["us"] = roundUs(*Launched.Us);
  if (const std::optional<Replay> &Replayed = Launched.Replayed) {
    Out["replay"] = {{"program_us", roundUs(Replayed->ProgramUs)},
                     {"repeat", encode(Replayed->Repeat)},
                     {"program", encode(Replayed->Program)}};
    Out["variants"] = encode(Replayed->Variants);
  }
  if (Launched.Skipped)
    Out["skipped"] = encode(*Launched.Skipped);
  return Out;
}

/// Reads values of the expected types, and names the first key that has none.
class Decoder {
public:
  Problem Error;

  template <class T> bool required(const Json &In, const char *Key, T &Out) {
    auto Found = In.find(Key);
    if (Found != In.end() && decode(*Found, Out))
      return true;
    if (!Error)
      Error = "\"" + std::string(Key) + "\" is missing or has the wrong type";
    return false;
  }

  template <class T> bool optional(const Json &In, const char *Key, T &Out) {
    auto Found = In.find(Key);
    return Found == In.end() || Found->is_null() || required(In, Key, Out);
  }

  template <class T> bool decode(const Json &In, T &Out) {
    bool Fits = std::is_same_v<T, std::string> ? In.is_string()
                : std::is_same_v<T, bool>      ? In.is_boolean()
                : std::is_integral_v<T>        ? In.is_number_unsigned()
                                               : In.is_number();
    if (Fits)
      In.get_to(Out);
    return Fits;
  }

  template <class T> bool decode(const Json &In, std::optional<T> &Out) {
    return decode(In, Out.emplace());
  }

  template <class T> bool decode(const Json &In, std::vector<T> &Out) {
    return In.is_array() &&
           std::all_of(In.begin(), In.end(), [&](const Json &Item) {
             return decode(Item, Out.emplace_back());
           });
  }

  bool decode(const Json &In, std::array<unsigned, 3> &Out) {
    return In.is_array() && In.size() == 3 && decode(In[0], Out[0]) &&
           decode(In[1], Out[1]) && decode(In[2], Out[2]);
  }

  bool decode(const Json &In, Reason &Out) {
    return required(In, "code", Out.Code) && required(In, "reason", Out.Text);
  }

  bool decode(const Json &In, Device &Out) {
    return required(In, "name", Out.Name) && required(In, "arch", Out.Arch);
  }

  bool decode(const Json &In, Agreement &Out) {
    return required(In, "identical", Out.Identical) &&
           optional(In, "max_error", Out.MaxError);
  }

  bool decode(const Json &In, Buffer &Out) {
    std::string Address;
    if (!required(In, "address", Address))
      return false;
    Out.Address = std::strtoull(Address.c_str(), nullptr, 16);
    return required(In, "bytes", Out.Bytes) &&
           optional(In, "contents", Out.Contents);
  }

  bool decode(const Json &In, VariantResult &Out) {
    return required(In, "code_sha256", Out.CodeSha256) &&
           optional(In, "us", Out.Us) &&
           optional(In, "same_result", Out.SameResult) &&
           optional(In, "max_error", Out.MaxError) &&
           optional(In, "failure", Out.Failure);
  }

  bool decode(const Json &In, Replay &Out) {
    return required(In, "program_us", Out.ProgramUs) &&
           required(In, "repeat", Out.Repeat) &&
           required(In, "program", Out.Program);
  }

  bool decode(const Json &In, Launch &Out) {
    return required(In, "kernel", Out.Shape.Kernel) &&
           required(In, "grid", Out.Shape.Grid) &&
           required(In, "block", Out.Shape.Block) &&
           required(In, "dynamic_shared", Out.Shape.DynamicShared) &&
           optional(In, "params", Out.Params) &&
           optional(In, "buffers", Out.Buffers) &&
           optional(In, "count", Out.Count) && optional(In, "us", Out.Us) &&
           optional(In, "skipped", Out.Skipped) &&
           optional(In, "replay", Out.Replayed) &&
           (!Out.Replayed || required(In, "variants", Out.Replayed->Variants));
  }

  bool decode(const Json &In, JournalEntry &Out) {
    return optional(In, "device", Out.Gpu) &&
           optional(In, "launch", Out.Launched) &&
           optional(In, "error", Out.Error) &&
           optional(In, "finished", Out.Finished);
  }

  bool decode(const Json &In, Variant &Out) {
    return required(In, "kernel", Out.Kernel) &&
           required(In, "cubin", Out.Cubin) &&
           required(In, "code_sha256", Out.CodeSha256) &&
           optional(In, "base", Out.IsBase) &&
           optional(In, "may_change_rounding", Out.MayChangeRounding);
  }

  bool decode(const Json &In, FailedCode &Out) {
    return required(In, "kernel", Out.Kernel) &&
           required(In, "code_sha256", Out.CodeSha256) &&
           required(In, "failure", Out.Why);
  }

  bool decode(const Json &In, Settings &Out) {
    return required(In, "cupti", Out.Cupti) &&
           required(In, "kernel", Out.KernelPattern) &&
           required(In, "skip", Out.SkipLaunches) &&
           required(In, "timeout", Out.TimeoutSeconds) &&
           required(In, "variants", Out.Variants) &&
           required(In, "failed", Out.Failed);
  }
};

Problem parse(const fs::path &File, const std::string &Text, Json &Out) {
  Out = Json::parse(Text, nullptr, /*allow_exceptions=*/false);
  if (!Out.is_object())
    return File.string() + " is not a JSON object";
  return std::nullopt;
}

template <class T>
Problem parseAs(const fs::path &File, const std::string &Text, T &Out) {
  Json In;
  if (Problem Error = parse(File, Text, In))
    return Error;
  if (Decoder Reader; !Reader.decode(In, Out))
    return File.string() + ": " + *Reader.Error;
  return std::nullopt;
}

template <class T> Problem readAs(const fs::path &File, T &Out) {
  std::string Text;
  Problem Error = readFile(File, Text);
  return Error ? Error : parseAs(File, Text, Out);
}

} // namespace

std::string toHex(const void *Bytes, size_t Size) {
  std::string Text;
  for (size_t I = 0; I < Size; ++I) {
    unsigned Byte = static_cast<const unsigned char *>(Bytes)[I];
    Text += {"0123456789abcdef"[Byte / 16], "0123456789abcdef"[Byte % 16]};
  }
  return Text;
}

std::string toJson(const Recording &Whole) {
  std::string Text = "{\"schema\":" + std::to_string(LaunchFileSchema);
  if (Whole.Gpu)
    Text += ",\"device\":" + print(encode(*Whole.Gpu));
  Text += ",\"total_us\":" + print(roundUs(Whole.TotalUs)) + ",\"launches\":[";
  // A launch to a line, for grep and diff.
  const char *Separator = "\n";
  for (const Launch &Launched : Whole.Launches)
    Text += std::exchange(Separator, ",\n") + print(encode(Launched));
  return Text + "\n]}\n";
}

std::string toJson(const JournalEntry &Entry) {
  Json Out = Json::object();
  if (Entry.Gpu)
    Out["device"] = encode(*Entry.Gpu);
  if (Entry.Launched)
    Out["launch"] = encode(*Entry.Launched);
  if (Entry.Error)
    Out["error"] = *Entry.Error;
  if (Entry.Finished)
    Out["finished"] = true;
  return print(Out) + "\n";
}

std::string toJson(const Settings &Asked) {
  return print({{"cupti", Asked.Cupti},
                {"kernel", Asked.KernelPattern},
                {"skip", Asked.SkipLaunches},
                {"timeout", Asked.TimeoutSeconds},
                {"variants", encode(Asked.Variants)},
                {"failed", encode(Asked.Failed)}});
}

std::string toJson(const FailedCode &Failed) { return print(encode(Failed)); }

Problem readVariants(const fs::path &Folder, std::vector<Variant> &Variants) {
  const std::string Cure = "; gestell-lower --save-variants writes the folder";
  fs::path File = Folder / "variants.json";
  std::string Text;
  Json In;
  if (Problem Error = readFile(File, Text))
    return *Error + Cure;
  if (Problem Error = parse(File, Text, In))
    return *Error + Cure;
  Decoder Reader;
  unsigned Schema = 0;
  if (Reader.required(In, "schema", Schema) && Schema != VariantsSchema)
    return File.string() + " has schema " + std::to_string(Schema) +
           ", and this gestell-run reads " + std::to_string(VariantsSchema) +
           "; use the one that came with your gestell-lower";
  if (Reader.Error || !Reader.required(In, "variants", Variants))
    return File.string() + ": " + *Reader.Error + Cure;
  for (Variant &Code : Variants) {
    std::error_code Error;
    fs::path Cubin = fs::canonical(Folder / Code.Cubin, Error);
    if (Error)
      return "cannot find " + (Folder / Code.Cubin).string() + ", which " +
             File.string() + " names; copy the whole folder";
    Code.Cubin = Cubin;
  }
  return std::nullopt;
}

Problem readJournal(const fs::path &File, std::vector<JournalEntry> &Entries) {
  std::string Text;
  if (Problem Error = readFile(File, Text))
    return Error;
  // A line with no end is that of a process that died while it wrote.
  for (size_t Start = 0, End; (End = Text.find('\n', Start)) != Text.npos;
       Start = End + 1)
    if (Problem Error = parseAs(File, Text.substr(Start, End - Start),
                                Entries.emplace_back()))
      return Error;
  return std::nullopt;
}

Problem readSettings(const fs::path &File, Settings &Asked) {
  return readAs(File, Asked);
}

Problem readFailure(const fs::path &File, FailedCode &Failed) {
  return readAs(File, Failed);
}

Problem readFile(const fs::path &File, std::string &Text) {
  std::ifstream In(File, std::ios::binary);
  if (!In)
    return "cannot read " + File.string() + ": " + std::strerror(errno);
  std::ostringstream All;
  All << In.rdbuf();
  Text = All.str();
  return std::nullopt;
}

Problem writeFile(const fs::path &File, const std::string &Text) {
  std::error_code Error;
  // Renaming would replace a device, a pipe or a link, and not write to it.
  fs::file_status Status = fs::symlink_status(File, Error);
  bool InPlace = fs::exists(Status) && !fs::is_regular_file(Status);
  fs::path Draft = File;
  if (!InPlace)
    Draft += ".tmp" + std::to_string(getpid());
  std::ofstream Out(Draft, std::ios::binary);
  Out << Text;
  Out.close();
  if (Out && (InPlace || std::rename(Draft.c_str(), File.c_str()) == 0))
    return std::nullopt;
  std::string Why = std::strerror(errno);
  if (!InPlace)
    fs::remove(Draft, Error);
  return "cannot write " + File.string() + ": " + Why;
}

} // namespace gestell::run
