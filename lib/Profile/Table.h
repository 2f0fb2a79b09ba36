// The rows and numbers of a CSV export, and the readers of each kind of page.

#ifndef GESTELL_LIB_PROFILE_TABLE_H
#define GESTELL_LIB_PROFILE_TABLE_H

#include "gestell/Profile/Profile.h"

namespace gestell::profile {

using Row = std::vector<std::string>;

/// The field of \p R in \p Column, or nothing if it has none.
inline StringRef field(const Row &R, unsigned Column) {
  return Column < R.size() ? StringRef(R[Column]) : StringRef();
}

/// The column that \p Header calls \p Name, or NoIndex.
unsigned columnOf(const Row &Header, StringRef Name);

/// The rows from the first heading on. What the profiler and the profiled
/// program logged around them is dropped.
Expected<std::vector<Row>> readRows(StringRef Csv);

/// A count with any thousands separators. "-" and an empty field are 0.
std::optional<uint64_t> parseCount(StringRef Field);

/// Whether the numbers in \p Rows are written as "1.234,5".
bool usesDecimalComma(ArrayRef<Row> Rows);

std::optional<double> parseNumber(StringRef Field, bool DecimalComma);

/// Each reads rows that start with its page's heading.
Expected<ProfiledCode> readSourcePage(ArrayRef<Row> Rows);
Expected<std::vector<ProfiledLaunch>> readMetricsPage(ArrayRef<Row> Rows);

} // namespace gestell::profile

#endif
