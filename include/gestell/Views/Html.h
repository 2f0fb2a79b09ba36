// A report, or the difference between two, as one page that needs no network.

#ifndef GESTELL_VIEWS_HTML_H
#define GESTELL_VIEWS_HTML_H

#include "gestell/Compare/Diff.h"

namespace gestell {

void printHtml(const Report &R, raw_ostream &OS);
void printHtml(const ReportDiff &D, raw_ostream &OS);

} // namespace gestell

#endif
