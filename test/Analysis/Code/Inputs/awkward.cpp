// Odd on purpose: a line's count and the instructions on that line disagree.
// NOLINTBEGIN(bugprone-unchecked-string-to-number-conversion)
// NOLINTBEGIN(bugprone-switch-missing-default-case)
// NOLINTBEGIN(performance-unnecessary-copy-initialization)

extern "C" int atoi(const char *);
extern "C" void exit(int);
void note(int);
volatile int Sink;
__attribute__((noinline)) void note(int X) { Sink = X; }

struct Guard {
  int Id = 1;
  Guard() { note(1); }
  Guard(const Guard &) { note(2); }
  ~Guard() { note(3); }
};

int earlyReturns(int X) {
  Guard Outer;
  for (int I = 0; I < 3; ++I) {
    Guard Inner;
    if (I == X)
      return 1;
    if (I + 1 == X)
      continue;
    if (X == 3)
      break;
    note(I);
  }
  note(X);
  return 2;
}

Guard elided(int X) {
  Guard Result;
  if (X == 1) {
    return Result;
  }
  note(X);
  return Result;
}

template <typename F> int maybe(bool Do, F Body, int Then) {
  if (Do)
    Body();
  return Then;
}

// clang-format off
int spread(int X) {
  int Y = maybe(X == 2, [&] {
    note(X);
  }, X == 1 ? atoi("1")
            : atoi("2"));
  if (X > 1 && (X == 5
      || Guard().Id == X)) note(Y); else
    note(0);
  return X == 0 ?
      Guard().Id :
      Y;
}
struct OneLine { Guard G; OneLine() = default; void unused() { note(4); } };
// clang-format on

#define CHECKED(X)                                                             \
  do {                                                                         \
    if ((X) == 2)                                                              \
      throw 2;                                                                 \
    if ((X) == 3)                                                              \
      throw 'c';                                                               \
  } while (0)

void thrower(int X) {
  Guard G;
  CHECKED(X);
  note(X);
}

void catcher(int X) {
  Guard G;
  try {
    thrower(X);
    note(5);
  } catch (int) {
    note(6);
  }
}

struct Base {
  virtual ~Base() {}
  virtual int get() { return 1; }
};
struct Derived : Base {
  Guard G;
  int get() override {
    static Guard Once;
    return 2;
  }
};

void jumps(int X) {
  switch (X) {
  case 0:
    note(7);
  case 1:
    break;
  case 2: {
    OneLine L, Copy = L;
    goto Done;
  }
  case 3:
    exit(0);
  }
  switch (X) {
  case 0: {
    Guard One, Several[2];
    for (int I = 0; I < 2; ++I)
      note(I);
    break;
  }
  default: {
    Guard G;
    while (X--)
      note(X);
    return;
  }
  }
  note(8);
Done:;
}

int main(int, char **Arguments) {
  int Test = atoi(Arguments[1]), X = Test % 4;
  if (Test < 4) {
    earlyReturns(X);
    elided(X);
  } else if (Test < 8) {
    spread(X);
    jumps(X);
  } else {
    try {
      catcher(X);
    } catch (...) {
      return 0;
    }
    Base *B = X ? new Derived : new Base;
    note(B->get());
    delete B;
  }
}
// NOLINTEND(performance-unnecessary-copy-initialization)
// NOLINTEND(bugprone-switch-missing-default-case)
// NOLINTEND(bugprone-unchecked-string-to-number-conversion)
