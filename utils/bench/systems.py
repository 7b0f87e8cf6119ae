"""Generates Wright systems of the shapes that architects draw, and some for Spin."""

TYPES = """Interface Type Caller = _request -> reply -> Caller |~| TICK
Interface Type Callee = request -> _reply -> Callee [] TICK
Interface Type Sender = _put -> Sender |~| TICK
Interface Type Receiver = get -> Receiver [] TICK
Connector Call Role C = Caller Role S = Callee
  Glue = C.request -> _S.request -> S.reply -> _C.reply -> Glue [] TICK
Connector Queue Role In = Sender Role Out = Receiver
  Glue = In.put -> _Out.get -> Glue [] TICK
"""


def configuration(size: int, body: str) -> str:
    return f"Configuration System\nConst N = {size}\n{TYPES}{body}\nEnd Configuration\n"


def tiers(size: int) -> str:
    """Three tiers of N services. Each may call any service of the next tier."""
    return configuration(size, """Component Top Port D[1..N] = Caller
  Computation = (|~| i : 1..N @ _D[i].request -> D[i].reply -> Computation) |~| TICK
Component Mid Port U[1..N] = Callee Port D[1..N] = Caller
  Computation = ([] u : 1..N @ U[u].request ->
    (|~| i : 1..N @ _D[i].request -> D[i].reply -> _U[u].reply -> Computation)) [] TICK
Component Db Port U[1..N] = Callee
  Computation = ([] u : 1..N @ U[u].request -> query -> _U[u].reply -> Computation)
    [] TICK
Instances top[1..N] : Top  mid[1..N] : Mid  db[1..N] : Db  a[1..N*N], b[1..N*N] : Call
Attachments
""" + "\n".join(
        f"{upper}[{i + 1}].D[{j + 1}] as {call}[{i * size + j + 1}].C "
        f"{lower}[{j + 1}].U[{i + 1}] as {call}[{i * size + j + 1}].S"
        for upper, call, lower in (("top", "a", "mid"), ("mid", "b", "db"))
        for i in range(size) for j in range(size)))


def tiers_promela(size: int) -> str:
    """A call is two channels with one reader and one writer, as suits the reduction."""
    each = range(size)
    text = "".join(f"chan {tier}{way}{i}_{j} = [1] of {{bit}};\n"
                   for tier in "ab" for way in "qr" for i in each for j in each)

    def owns(tier: str, links: list[str], writes: str, reads: str) -> str:
        return "".join(f"xs {tier}{writes}{link}; xr {tier}{reads}{link}; "
                       for link in links)

    for me in each:
        down, up = [f"{me}_{j}" for j in each], [f"{i}_{me}" for i in each]
        calls = {tier: " ".join(f":: {tier}q{link}!0; {tier}r{link}?_" for link in down)
                 for tier in "ab"}
        text += (f"active proctype top{me}() {{ {owns('a', down, 'q', 'r')}\n"
                 f"do {calls['a']} :: break od }}\n"
                 f"active proctype mid{me}() {{ {owns('a', up, 'r', 'q')}"
                 f"{owns('b', down, 'q', 'r')}\nend: do "
                 + " ".join(f":: aq{link}?_; if {calls['b']} fi; ar{link}!0"
                            for link in up) + " od }\n"
                 f"active proctype db{me}() {{ {owns('b', up, 'r', 'q')}\nend: do "
                 + " ".join(f":: bq{link}?_; skip; br{link}!0" for link in up)
                 + " od }\n")
    return text


def handlers(size: int) -> str:
    """A server with a parallel branch for each client."""
    return configuration(size, """Component Client Port P = Caller
  Computation = _P.request -> P.reply -> Computation |~| TICK
Component Server Port P[1..N] = Callee
  Computation = ||| i : 1..N @ H[i]
  where H[i] = P[i].request -> work[i] -> _P[i].reply -> H[i] [] TICK
Instances c[1..N] : Client  s : Server  k[1..N] : Call
Attachments forall i : 1..N @ c[i].P as k[i].C  forall i : 1..N @ s.P[i] as k[i].S""")


def pubsub(size: int) -> str:
    """A topic that hands each message to all subscribers, in any order."""
    return configuration(size, """Component Pub Port P = Sender
  Computation = _P.put -> Computation |~| TICK
Component Sub Port P = Receiver Computation = P.get -> handle -> Computation [] TICK
Connector Topic Role In = Sender Role Out[1..N] = Receiver
  Glue = In.put -> ((||| i : 1..N @ _Out[i].get -> TICK) ; Glue) [] TICK
Instances pub : Pub  sub[1..N] : Sub  t : Topic
Attachments pub.P as t.In  forall i : 1..N @ sub[i].P as t.Out[i]""")


def pubsub_promela(size: int) -> str:
    """The topic keeps a bit for each subscriber that has yet to get the message."""
    each = range(size)
    return (f"chan put = [0] of {{bit}};\nchan get[{size}] = [0] of {{bit}};\n"
            "active proctype pub() { do :: put!0 :: break od }\n"
            "active proctype topic() { int left;\n"
            f"end: do :: put?_; left = {2**size - 1}; do :: left == 0 -> break\n"
            + "".join(f":: left & {1 << i} -> get[{i}]!0; left = left ^ {1 << i}\n"
                      for i in each) + "od od }\n"
            + "".join(f"active proctype sub{i}() {{ end: do :: get[{i}]?_; skip od }}\n"
                      for i in each))


def two_phase(size: int) -> str:
    """Two-phase commit, whose coordinator asks and tells all parties in parallel."""
    return configuration(size, """Interface Type Co =
  _prepare -> (yes -> D [] no -> D) |~| TICK where D = _commit -> Co |~| _abort -> Co
Interface Type Pa = prepare -> (_yes -> D |~| _no -> D) [] TICK
  where D = commit -> Pa [] abort -> Pa
Connector Link Role A = Co Role B = Pa
  Glue = A.prepare -> _B.prepare -> Glue [] B.yes -> _A.yes -> Glue
    [] B.no -> _A.no -> Glue [] A.commit -> _B.commit -> Glue
    [] A.abort -> _B.abort -> Glue [] TICK
Component Party Port P = Pa
  Computation = P.prepare -> (_P.yes -> D |~| _P.no -> D) [] TICK
  where D = P.commit -> Computation [] P.abort -> Computation
Component Coordinator Port P[1..N] = Co
  Computation = ((||| i : 1..N @ _P[i].prepare -> (P[i].yes -> TICK [] P[i].no -> TICK))
    ; (C |~| A)) |~| TICK
  where C = (||| j : 1..N @ _P[j].commit -> TICK) ; Computation
    A = (||| j : 1..N @ _P[j].abort -> TICK) ; Computation
Instances co : Coordinator  p[1..N] : Party  l[1..N] : Link
Attachments forall i : 1..N @ co.P[i] as l[i].A  forall i : 1..N @ p[i].P as l[i].B""")


def tree(depth: int) -> str:
    """Nested configurations, each of two of the level below: 2^depth leaves."""
    ports = "Port In = Receiver Port Out = Sender"
    return configuration(depth, f"""Component L0 {ports}
  Computation = In.get -> work -> _Out.put -> Computation [] TICK
""" + "".join(f"""Component L{level} {ports} Computation Configuration Inside{level}
  Instances a, b : L{level - 1}  q : Queue
  Attachments a.Out as q.In  b.In as q.Out
  End Configuration Bindings a.In = In  b.Out = Out End Bindings
""" for level in range(1, depth + 1)) + f"Instances top : L{depth}\nAttachments")


def mesh(size: int) -> str:
    """N nodes with a queue between any two. They deadlock once queues are full."""
    return configuration(size, """Component Node
  Port I[1..N-1] = Receiver Port O[1..N-1] = Sender
  Computation = ([] i : 1..N-1 @ I[i].get -> (handle -> Computation |~| Send))
    [] start -> Send [] TICK
  where Send = |~| j : 1..N-1 @ _O[j].put -> Computation
Instances n[1..N] : Node  q[1..N*(N-1)] : Queue
Attachments
""" + "\n".join(
        f"n[{i + 1}].O[{step}] as q[{i * (size - 1) + step}].In "
        f"n[{(i + step) % size + 1}].I[{step}] as q[{i * (size - 1) + step}].Out"
        for i in range(size) for step in range(1, size)))


def two_phase_in_turn(size: int) -> str:
    """Two-phase commit, whose coordinator takes the parties one by one."""
    head, rest = two_phase(size).split("  Computation = ((|||")
    return head + """  Computation = ((; i : 1..N @ _P[i].prepare) ; V[1, 1]) |~| TICK
  where V[i, ok] = P[i].yes -> V[i + 1, ok] [] P[i].no -> V[i + 1, 0] when i <= N
    V[i, 1] = (; j : 1..N @ _P[j].commit) ; Computation
    V[i, 0] = (; j : 1..N @ _P[j].abort) ; Computation
""" + rest[rest.index("Instances"):]


def clients(size: int) -> str:
    """A server that takes its clients one at a time."""
    return handlers(size).replace("""||| i : 1..N @ H[i]
  where H[i] = P[i].request -> work[i] -> _P[i].reply -> H[i]""", """
    ([] i : 1..N @ P[i].request -> work -> _P[i].reply -> Computation)""")


def pool(size: int) -> str:
    """A dispatcher, workers and a collector, with queues between them."""
    return configuration(size, """Component Dispatcher
  Port In = Receiver Port W[1..N] = Sender
  Computation = In.get -> (|~| i : 1..N @ _W[i].put -> Computation) [] TICK
Component Worker Port In = Receiver Port Out = Sender
  Computation = In.get -> work -> _Out.put -> Computation [] TICK
Component Collector Port In[1..N] = Receiver
  Computation = ([] i : 1..N @ In[i].get -> Computation) [] TICK
Instances d : Dispatcher  w[1..N] : Worker  c : Collector  a[1..N], b[1..N] : Queue
Attachments forall i : 1..N @ d.W[i] as a[i].In  forall i : 1..N @ w[i].In as a[i].Out
  forall i : 1..N @ w[i].Out as b[i].In  forall i : 1..N @ c.In[i] as b[i].Out""")
