// Makes reports with every field filled at random, and lists their values.

#ifndef GESTELL_TEST_RANDOMREPORT_H
#define GESTELL_TEST_RANDOMREPORT_H

#include "gestell/Report/Report.h"

namespace gestell {

/// A report that readReport accepts. Its texts hold quotes, markup and escape
/// codes.
Report randomReport(unsigned Seed);

/// Every value of \p R with its name, exactly, and not by way of JSON.
std::string listValues(Report &R);

} // namespace gestell

#endif
