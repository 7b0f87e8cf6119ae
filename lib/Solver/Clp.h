// CLP's C API, for linear programs.

#ifndef WRIGHT_LIB_SOLVER_CLP_H
#define WRIGHT_LIB_SOLVER_CLP_H

#include "Support/Deferred.h"

#include <Clp_C_Interface.h>

/// A function of the API, as in `CLP_CALL(dual)(Program, 0)`.
#define CLP_CALL(Name) DEFERRED(CLP, Clp_##Name)

namespace wright {

/// A model that starts empty, and prints nothing.
class LinearProgram {
public:
  LinearProgram() : Handle(CLP_CALL(newModel)()) {
    CLP_CALL(setLogLevel)(Handle, 0);
  }
  ~LinearProgram() { CLP_CALL(deleteModel)(Handle); }
  LinearProgram(const LinearProgram &) = delete;
  LinearProgram &operator=(const LinearProgram &) = delete;

  operator Clp_Simplex *() const { return Handle; }
  /// Each solve reads the bounds afresh, so they can be written in place.
  void setBounds(int Column, double Lower, double Upper) const {
    CLP_CALL(columnLower)(Handle)[Column] = Lower;
    CLP_CALL(columnUpper)(Handle)[Column] = Upper;
  }

private:
  Clp_Simplex *Handle;
};

} // namespace wright

#endif
