// What a report says of a kernel's launch, and of its time on that launch.

#ifndef GESTELL_REPORT_ESTIMATE_H
#define GESTELL_REPORT_ESTIMATE_H

#include "gestell/Report/Finding.h"

namespace gestell {

/// A parameter of a plain type, or such a member of one that is a struct.
struct FieldReport {
  std::string Name;    ///< "count", "w.step".
  unsigned Offset = 0; ///< In its parameter.
  unsigned Size = 0;
  std::string Type; ///< "integer", "real" or "pointer".

  template <typename Fields> void fields(Fields &F) {
    F.orNull("name", Name);
    F("offset", Offset);
    F("size", Size);
    F("type", Type);
  }
};

struct ParameterReport {
  unsigned Offset = 0; ///< In constant bank 0.
  unsigned Size = 0;
  /// Its bytes in hex, with "??" for each that nobody gave.
  std::string Value;
  std::vector<FieldReport> Parts;

  template <typename Fields> void fields(Fields &F) {
    F("offset", Offset);
    F("size", Size);
    F("value", Value);
    F("fields", Parts);
  }
};

struct BufferReport {
  std::string Address; ///< "0x7f0000".
  int64_t Bytes = 0;

  template <typename Fields> void fields(Fields &F) {
    F("address", Address);
    F("bytes", Bytes);
  }
};

/// The block and its shared memory are fields of the kernel.
struct LaunchReport {
  std::vector<unsigned> Grid;
  /// "option", "file", "launch" or "assumed".
  std::string GridFrom;
  std::vector<ParameterReport> Parameters;
  std::vector<BufferReport> Buffers;

  template <typename Fields> void fields(Fields &F) {
    F("grid", Grid);
    F("grid_from", GridFrom);
    F("parameters", Parameters);
    F("buffers", Buffers);
  }
};

struct EstimateReport {
  double Microseconds = 0;
  /// "latency", "synchronisation", "issue", "pipe", "memory" or "launch".
  std::string Limit;
  /// The same more closely, such as "dram" or "fp64".
  std::string Resource;
  /// Any of "block", "grid" and "arguments".
  std::vector<std::string> Assumed;
  /// The values that were assumed and that matter, by the parameter's name.
  std::map<std::string, double> AssumedValues;
  /// Branches on data, which was made up, decide much of the work.
  bool Unsure = false;
  std::string Gpu;
  /// That GPU's timings were measured, and not taken from another.
  bool GpuMeasured = false;
  /// The share of the time that each resource accounts for.
  std::map<std::string, double> Shares;

  template <typename Fields> void fields(Fields &F) {
    F("us", Microseconds);
    F("limit", Limit);
    F("resource", Resource);
    F("assumed", Assumed);
    F("assumed_values", AssumedValues);
    F("unsure", Unsure);
    F("gpu", Gpu);
    F("gpu_measured", GpuMeasured);
    F("shares", Shares);
  }
};

/// A function inside a kernel's code, by the offsets of its instructions.
struct RoutineReport {
  std::string Name;
  uint32_t Begin = 0;
  uint32_t End = 0;
  bool Internal = false; ///< Written by ptxas.

  template <typename Fields> void fields(Fields &F) {
    F("name", Name);
    F("begin", Begin);
    F("end", End);
    F("internal", Internal);
  }
};

/// What an instruction's text does not say of where it goes.
struct JumpReport {
  uint32_t Offset = 0;
  std::vector<uint32_t> Targets;
  std::string Callee;

  template <typename Fields> void fields(Fields &F) {
    F("offset", Offset);
    F("targets", Targets);
    F.orNull("callee", Callee);
  }
};

/// What it takes, beside the instructions' text, to estimate another launch.
struct CodeReport {
  /// Six hex digits for each instruction: bits 105 to 125 of its word.
  std::string Control;
  /// The offsets at which code from the maths library begins and ends, in turn.
  std::vector<uint32_t> Library;
  std::vector<JumpReport> Jumps;
  std::vector<RoutineReport> Routines;
  std::string Literals; ///< Constant bank 2, in hex.
  unsigned Barriers = 0;

  template <typename Fields> void fields(Fields &F) {
    F("control", Control);
    F("library", Library);
    F("jumps", Jumps);
    F("routines", Routines);
    F("literals", Literals);
    F("barriers", Barriers);
  }
};

} // namespace gestell

#endif
