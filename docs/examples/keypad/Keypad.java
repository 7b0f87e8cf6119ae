import java.util.ArrayDeque;
import java.util.Queue;

/** A door's keypad. Three wrong codes in a row block it for a minute. */
class Keypad {
  enum Mode { Locked, Open, Blocked }

  private static final int CODE = 4711, ATTEMPTS = 3;
  private static final long OPEN_MS = 10_000, BLOCKED_MS = 60_000;

  private final Queue<String> signals = new ArrayDeque<>();
  private Mode mode = Mode.Locked;
  private int failures;
  private boolean keyTurned;
  private long timeInMode;

  void enter(int code) {
    if (mode != Mode.Locked)
      return;
    if (code == CODE) {
      failures = 0;
      signals.add("unlatch");
      become(Mode.Open);
    } else if (failures + 1 < ATTEMPTS) {
      failures++;
      signals.add("beep");
    } else {
      signals.add("alarm");
      become(Mode.Blocked);
    }
  }

  void close() {
    if (mode == Mode.Open) {
      signals.add("latch");
      become(Mode.Locked);
    }
  }

  void reset() {
    if (mode == Mode.Blocked && keyTurned)
      unblock();
  }

  void turnKey(boolean turned) { keyTurned = turned; }

  void advance(long milliseconds) {
    timeInMode += milliseconds;
    if (mode == Mode.Open && timeInMode >= OPEN_MS)
      close();
    else if (mode == Mode.Blocked && timeInMode >= BLOCKED_MS)
      unblock();
  }

  Mode mode() { return mode; }

  int failures() { return failures; }

  /** The oldest signal to the hardware that has not been read, or null. */
  String nextSignal() { return signals.poll(); }

  private void unblock() {
    failures = 0;
    become(Mode.Locked);
  }

  private void become(Mode next) {
    mode = next;
    timeInMode = 0;
  }
}
