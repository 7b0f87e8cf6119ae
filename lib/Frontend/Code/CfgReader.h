// Control-flow graph files; docs/formats/cfg.md describes them.

#ifndef WRIGHT_LIB_FRONTEND_CODE_CFGREADER_H
#define WRIGHT_LIB_FRONTEND_CODE_CFGREADER_H

#include "wright/IR/Cfg.h"
#include "wright/Support/Diagnostics.h"

namespace wright {

/// Adds what \p File holds to \p Out, which then points into its text. Returns
/// false after reporting an error. O(bytes).
bool readCfg(const Source &File, Cfg &Out, Diagnostics &Diags);

} // namespace wright

#endif
