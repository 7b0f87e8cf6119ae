version: 1
gtest: {preamble: '#include "Keypad.h"', members: Keypad pad;,
        state: pad.mode(), observe: pad.nextSignal(), wait: pad.advance(ms);}
junit: {members: Keypad pad = new Keypad();,
        state: pad.mode(), observe: pad.nextSignal(), wait: pad.advance(ms);}
pytest: {preamble: from keypad import Keypad, setup: self.pad = Keypad(),
         state: self.pad.mode, observe: self.pad.next_signal(), wait: self.pad.advance(ms)}
events:
  enter(pin):
    send: {gtest: pad.enter(pin);, junit: pad.enter(pin);, pytest: self.pad.enter(pin)}
  close:
    send: {gtest: pad.close();, junit: pad.close();, pytest: self.pad.close()}
  reset:
    send: {gtest: pad.reset();, junit: pad.reset();, pytest: self.pad.reset()}
variables:
  pin: {range: 0..9999}
  tries:
    get: {gtest: pad.failures(), junit: pad.failures(), pytest: self.pad.failures}
  hasKey:
    set: {gtest: pad.turnKey(value);, junit: pad.turnKey(value);, pytest: self.pad.turn_key(value)}
