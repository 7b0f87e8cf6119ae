"""Wright systems of hundreds of parts, each sound or with one fault.

Sound means that no part gets stuck; some ports promise more than they keep.
Each function takes a size and whether to seed the fault. `topologies.py NAME SIZE
[faulty]` prints one.
"""

import random
import sys
from typing import Callable

SERVES = "(_{0}.ok -> {1} |~| _{0}.err -> {1})"
LEAF = f"""Component Leaf(n : 1..) Port U[1..n] = Callee
  Computation = ([] u : 1..n @ U[u].call -> {SERVES.format("U[u]", "Computation")})
    [] TICK
"""
SOURCE = """Component Source Port Out = Producer
  Computation = _Out.send -> Computation |~| TICK
"""
SINK = """Component Sink(n : 1..) Port In[1..n] = Consumer
  Computation = ([] i : 1..n @ In[i].receive -> Computation) [] TICK
"""
STAGE = """Component Stage Port In = Consumer Port Out = Producer
  Computation = In.receive -> work -> _Out.send -> Computation [] TICK
"""


def system(size: int, body: str) -> str:
    return (f"Configuration System\nStyle Standard\nConst N = {size}\n{body}\n"
            "End Configuration\n")


def token_ring(size: int, faulty: bool) -> str:
    """Stations pass one token, which lets their users in. The fault loses it."""
    return system(size, f"""Component User Port P = Caller
  Computation = _P.call -> (P.ok -> Computation [] P.err -> Computation) |~| TICK
Component Station(first : 0..1) Port In = Consumer Port Out = Producer Port U = Callee
  Computation = if first = 1 then Pass else Idle
  where Idle = In.receive -> Pass [] U.call -> In.receive -> _U.ok -> Pass [] TICK
    Pass = _Out.send -> Idle
Instances s[0..0] : Station(1)  s[1..N-1] : Station(0)  u[0..N-1] : User
Attachments forall i : 0..N-1 @ Connect u[i].P to s[i].U by Call
  forall i : 1..N-1 @ Connect s[i-1].Out to s[i].In by Queue(1)
  Connect s[N-1].Out to s[0].In by {"Lossy" if faulty else "Queue(1)"}
""")


def logged_ring(size: int, faulty: bool) -> str:
    """The same ring, beside a monitor that shares its log and never depends on it."""
    return (token_ring(size, faulty)
            .replace("Port U = Callee", "Port U = Callee Port Log = Producer")
            .replace("_U.ok -> Pass", "_Log.send -> _U.ok -> Pass")
            .replace("Instances",
                     SOURCE + SINK + "Instances m : Source log : Sink(N+1)")
            .replace("Attachments", """Attachments
  Connect m.Out to log.In[N + 1] by Queue(2)
  forall i : 1..N @ Connect s[i-1].Log to log.In[i] by Queue(2)
"""))


def grid(size: int, faulty: bool) -> str:
    """Routers forward east or south. The fault joins the edges into a torus."""
    def router(row: int, column: int) -> str:
        return f"r[{row % size * size + column % size + 1}]"
    links = [f"Connect {router(r, c)}.Out[{way}] to "
             f"{router(r + down, c + 1 - down)}.In[{way}] by Queue(2)"
             for r in range(size) for c in range(size) for way, down in ((1, 0), (2, 1))
             if faulty or (r if down else c) < size - 1]
    return system(size, """Component Router
  Port In[1..2] = Consumer Port Out[1..2] = Producer
  Computation = ([] i : 1..2 @ In[i].receive -> (deliver -> Computation |~| Send))
    [] inject -> Send [] TICK
  where Send = |~| j : 1..2 @ _Out[j].send -> Computation
Instances r[1..N*N] : Router
Attachments
""" + "\n".join(links))


def wavefront(size: int, faulty: bool) -> str:
    """Each cell joins its two inputs and forks again. One may forget an output."""
    links = [f"Connect c[{r * size + c + 1}].Out[{1 + down}] to "
             f"c[{(r + down) * size + c + 2 - down}].In[{1 + down}] by Queue(1)"
             for r in range(size) for c in range(size) for down in (0, 1)
             if (r if down else c) < size - 1]
    return system(size, f"""Component Cell(i : 1..)
  Port In[1..2] = Consumer Port Out[1..2] = Producer
  Computation = In[1].receive -> In[2].receive -> _Out[1].send ->
    (if i = {size * size // 2 + 2 if faulty else 0} then Rest |~| Computation else Rest)
    [] TICK
  where Rest = _Out[2].send -> Computation
Instances c[i : 1..N*N] : Cell(i)
Attachments
""" + "\n".join(links))


def saga(size: int, faulty: bool) -> str:
    """Steps with timeouts and a retry, undone in reverse. One may refuse to undo."""
    return system(size, f"""Component Orchestrator
  Port Do[1..N] = TimedCaller Port Undo[1..N] = Caller
  Computation = Try[1, 0] |~| TICK
  where Try[i, 2] = Back[i]
    Try[i, k] = _Do[i].call -> (Do[i].ok -> Try[i + 1, 0] [] Do[i].err -> Back[i - 1]
      [] Do[i].timeout -> Try[i, k + 1]) when i <= N
    Try[i, k] = done -> Computation
    Back[0] = Computation
    Back[i] = _Undo[i].call -> (Undo[i].ok -> Back[i - 1] [] Undo[i].err -> Back[i])
Component Service(strict : 0..1) Port Do = Callee Port Undo = Callee
  Computation = Fresh
  where Fresh = Act [] (when (strict = 0) Revert) [] TICK
    Done = Act [] Revert [] TICK
    Act = Do.call -> (_Do.ok -> Done |~| _Do.err -> Fresh)
    Revert = Undo.call -> (_Undo.ok -> Fresh |~| _Undo.err -> Done)
Instances o : Orchestrator  s[1..N-1] : Service(0)  s[N..N] : Service({int(faulty)})
Attachments forall i : 1..N @ Connect o.Do[i] to s[i].Do by TimedCall
  forall i : 1..N @ Connect o.Undo[i] to s[i].Undo by Call
""")


def layers(size: int, faulty: bool) -> str:
    """Services that call three below, with timeouts and retries. One calls upwards."""
    pick = random.Random(size)
    calls = {i: pick.sample(range(i + 1, min(size, i + 12) + 3), 3)
             for i in range(size)}
    if faulty:
        calls[calls[calls[0][0]][0]][2] = calls[0][0]
    callers = {i: [(a, k) for a in calls for k in range(3) if calls[a][k] == i]
               for i in range(size + 3)}
    by = "Call" if faulty else "TimedCall"
    return system(size, LEAF + """Component Service(n : 1..)
  Port U[1..n] = Callee Port D[1..3] = TimedCaller
  Computation = ([] u : 1..n @ U[u].call -> Next[u, 1, 0]) [] TICK
  where Next[u, 4, k] = _U[u].ok -> Computation
    Next[u, d, 2] = _U[u].err -> Computation
    Next[u, d, k] = Next[u, d + 1, 0] |~| _D[d].call -> (D[d].ok -> Next[u, d + 1, 0]
      [] D[d].err -> Next[u, d, 2] [] D[d].timeout -> Next[u, d, k + 1])
Instances
""" + "".join(f"s{i} : {'Service' if i < size else 'Leaf'}({max(1, len(own))})\n"
              for i, own in callers.items()) + "Attachments\n" + "\n".join(
        f"Connect s{a}.D[{k + 1}] to s{i}.U[{u + 1}] by {by}"
        for i, own in callers.items() for u, (a, k) in enumerate(own)))


def locks(size: int, faulty: bool) -> str:
    """Transactions lock three rows each, in rising order. One takes another order."""
    pick = random.Random(size)
    rows = [sorted(pick.sample(range(size // 2), 3)) for _ in range(size)]
    if faulty:
        rows[-1] = rows[size // 2][::-1]
    users = {r: [(t, own.index(r)) for t, own in enumerate(rows) if r in own]
             for r in range(size // 2)}
    return system(size, """
Interface Type Holder = _lock -> granted -> _unlock -> Holder |~| TICK
Interface Type Keeper = lock -> _granted -> unlock -> Keeper [] TICK
Connector Session Role A = Holder Role B = Keeper
  Glue = A.lock -> _B.lock -> B.granted -> _A.granted -> A.unlock -> _B.unlock -> Glue
    [] TICK
Component Transaction Port L[1..3] = Holder
  Computation = ((; i : 1..3 @ _L[i].lock -> L[i].granted -> TICK) ; commit ->
    (; i : 1..3 @ _L[i].unlock -> TICK) ; Computation) |~| TICK
Component Row(n : 1..) Port T[1..n] = Keeper
  Computation = ([] i : 1..n @ T[i].lock -> _T[i].granted -> T[i].unlock -> Computation)
    [] TICK
Instances t[0..N-1] : Transaction
""" + "".join(f"r{r} : Row({len(own)})\n" for r, own in users.items() if own)
        + "Attachments\n" + "\n".join(
            f"Connect t[{t}].L[{k + 1}] to r{r}.T[{u + 1}] by Session"
            for r, own in users.items() for u, (t, k) in enumerate(own)))


def connection_pool(size: int, faulty: bool) -> str:
    """Clients share eight connections. With the fault, each needs two at once."""
    return system(size, f"""
Interface Type Taker = _take -> Taker |~| _give -> Taker |~| TICK
Interface Type Giver = take -> Giver [] give -> Giver [] TICK
Connector Pool(n : 1..) Role C[1..n] = Taker
  Glue = Free[8]
  where Free[k] = ([] i : 1..n @ (when (k > 0) C[i].take -> Free[k - 1]
    [] when (k < 8) C[i].give -> Free[k + 1])) [] TICK
{LEAF}Component Client Port P = Taker Port Db = Caller
  Computation = _P.take -> {"_P.take -> " * faulty}_Db.call ->
    (Db.ok -> Give [] Db.err -> Give) |~| TICK
  where Give = {"_P.give -> " * faulty}_P.give -> Computation
Instances c[1..N] : Client  db : Leaf(N)  pool : Pool(N)
Attachments forall i : 1..N @ c[i].P as pool.C[i]
  forall i : 1..N @ Connect c[i].Db to db.U[i] by Call
""")


def broker(size: int, faulty: bool) -> str:
    """Producers publish through a broker to topics. One consumer also produces."""
    return system(size, SOURCE + SINK + STAGE + f"""Component Broker
  Port In[0..N] = Consumer Port Out[1..N/5] = Producer
  Computation = ([] i : 0..N @ In[i].receive -> Route) [] TICK
  where Route = |~| t : 1..N/5 @ _Out[t].send -> Computation
Instances p[1..N] : Source  b : Broker  c[1..N] : Sink(1)  audit : Stage
Attachments forall i : 1..N @ Connect p[i].Out to b.In[i] by Queue(3)
  forall t : 2..N/5 @ Connect b.Out[t] to c[5*t-4..5*t].In[1] by Topic
  Connect b.Out[1] to audit.In, c[1..5].In[1] by Topic
  {"Connect audit.Out to b.In[0] by Queue(3)" * faulty}
""")


def workers(size: int, faulty: bool) -> str:
    """A master scatters jobs and gathers as many results. One result may be lost."""
    return system(size, STAGE + f"""Component Master
  Port Job[1..N] = Producer Port Result[1..N] = Consumer
  Computation = Out[0]
  where Out[k] = (when (k < 8) next -> (|~| i : 1..N @ _Job[i].send -> Out[k + 1]))
    [] (when (k > 0) ([] i : 1..N @ Result[i].receive -> Out[k - 1]))
    [] (when (k = 0) TICK)
Instances m : Master  w[1..N] : Stage
Attachments forall i : 1..N @ Connect m.Job[i] to w[i].In by Queue(8)
  forall i : 2..N @ Connect w[i].Out to m.Result[i] by Queue(1)
  Connect w[1].Out to m.Result[1] by {"Lossy" if faulty else "Queue(1)"}
""")


def election(size: int, faulty: bool) -> str:
    """Chang and Roberts's election on a ring. The fault never announces the winner."""
    return system(size, f"""Event put, get : 0..N
Interface Type Tx = (|~| v : 0..N @ _put!v -> Tx) |~| TICK
Interface Type Rx = get?v -> Rx [] TICK
Connector Link Role In = Tx Role Out = Rx Glue = In.put?v -> _Out.get!v -> Glue [] TICK
Component Node(me : 1..) Port In = Rx Port Out = Tx
  Computation = _Out.put!me -> Wait
  where Wait = In.get?v -> (if v = 0 then _Out.put!0 -> TICK
    else if v = me then elected -> {"TICK" if faulty else "_Out.put!0 -> Last"}
    else if v > me then _Out.put!v -> Wait else Wait)
    Last = In.get?v -> TICK
Instances n[i : 1..N] : Node(i * 7 % N + 1)
Attachments forall i : 1..N @ Connect n[i].Out to n[i % N + 1].In by Link
""")


def feedback(size: int, faulty: bool) -> str:
    """A pipeline that sends work round again, with credits. The fault has too many."""
    return system(size, SOURCE + STAGE + f"""Component Gate(most : 1..)
  Port New = Consumer Port Back = Consumer Port Out = Producer
  Computation = Busy[0]
  where Busy[k] = (when (k < most) New.receive -> _Out.send -> Busy[k + 1])
    [] (when (k > 0) Back.receive -> (_Out.send -> Busy[k] |~| done -> Busy[k - 1]))
    [] (when (k = 0) TICK)
Instances src : Source  g : Gate({"3 * N + 3" if faulty else "N"})  s[1..N] : Stage
Attachments Connect src.Out to g.New by Queue(2)
  Connect g.Out to s[1].In by Queue(2)  Connect s[N].Out to g.Back by Queue(2)
  forall i : 2..N @ Connect s[i-1].Out to s[i].In by Queue(2)
""")


def scatter_tree(size: int, faulty: bool) -> str:
    """Each node calls its children in parallel. One leaf may not answer."""
    return system(size, LEAF + f"""Component Node Port U = Callee Port D[0..1] = Caller
  Computation = U.call -> ((||| i : 0..1 @ _D[i].call ->
    (D[i].ok -> TICK [] D[i].err -> TICK)) ; {SERVES.format("U", "Computation")})
    [] TICK
Component Last Port U = Callee
  Computation = U.call -> (_U.ok -> Computation {"|~| Computation" * faulty}) [] TICK
Instances n[1..N-1] : Node  l[N..2*N-2] : Leaf(1)  last : Last
Attachments forall i : 2..N-1 @ Connect n[i/2].D[i%2] to n[i].U by Call
  forall i : N..2*N-2 @ Connect n[i/2].D[i%2] to l[i].U[1] by Call
  Connect n[N-1].D[1] to last.U by Call
""")


def replicas(size: int, faulty: bool) -> str:
    """Chain replication: the head waits for the tail. The fault lets it run ahead."""
    return system(size, STAGE + f"""Component Client Port P = Caller
  Computation = _P.call -> (P.ok -> Computation [] P.err -> Computation) |~| TICK
Component Head Port C[1..N] = Callee Port Out = Producer Port Ack = Consumer
  Computation = ([] i : 1..N @ C[i].call -> _Out.send ->
    (Ack.receive -> _C[i].ok -> Computation
     {"|~| _C[i].err -> Computation" * faulty})) [] TICK
Instances c[1..N] : Client  h : Head  r[1..N] : Stage
Attachments forall i : 1..N @ Connect c[i].P to h.C[i] by Call
  Connect h.Out to r[1].In by Queue(1)  Connect r[N].Out to h.Ack by Queue(1)
  forall i : 2..N @ Connect r[i-1].Out to r[i].In by Queue(1)
""")


def philosophers(size: int, faulty: bool) -> str:
    """One philosopher is left-handed, but for the fault."""
    return system(size, f"""Interface Type Hand = _take -> _put -> Hand |~| TICK
Connector Fork Role A = Hand Role B = Hand
  Glue = A.take -> A.put -> Glue [] B.take -> B.put -> Glue [] TICK
Component Philosopher Port First = Hand Port Second = Hand
  Computation = _First.take -> _Second.take -> eat -> _First.put -> _Second.put ->
    Computation |~| TICK
Instances p[1..N] : Philosopher
Attachments forall i : 2..N-1 @ Connect p[i].Second to p[i+1].First by Fork
  Connect p[1].{"Second" if faulty else "First"} to p[2].First by Fork
  Connect p[N].Second to p[1].{"First" if faulty else "Second"} by Fork
""")


def barrier(size: int, faulty: bool) -> str:
    """Neighbours on a ring swap borders each round. With the fault, all read first."""
    swap = ["_Out[1].send -> _Out[2].send", "In[1].receive -> In[2].receive"]
    return system(size, f"""Component Cell
  Port In[1..2] = Consumer Port Out[1..2] = Producer
  Computation = {swap[0]} -> {swap[1]} -> step ->
    (Computation {f"|~| {swap[1]} -> {swap[0]} -> Computation" * faulty})
Instances c[0..N-1] : Cell
Attachments forall i : 0..N-1 @ Connect c[i].Out[1] to c[(i+1)%N].In[1] by Queue(1)
  forall i : 0..N-1 @ Connect c[(i+1)%N].Out[2] to c[i].In[2] by Queue(1)
""")


def choreography(size: int, faulty: bool) -> str:
    """A saga with no orchestrator: failures travel back. The fault admits many."""
    return system(size, f"""Component Start Port Out = Producer Port Back = Consumer
  Computation = _Out.send -> (Back.receive -> Computation {"[] Computation" * faulty})
    |~| TICK
Component Step Port In = Consumer Port Out = Producer
  Port Back = Consumer Port Up = Producer
  Computation = In.receive -> (_Out.send -> Computation |~| _Up.send -> Computation)
    [] Back.receive -> undo -> _Up.send -> Computation [] TICK
{STAGE}Instances first : Start  s[1..N] : Step  last : Stage
Attachments Connect first.Out to s[1].In by Queue(1)
  Connect s[1].Up to first.Back by Queue(1)
  forall i : 2..N @ Connect s[i-1].Out to s[i].In by Queue(1)
  forall i : 2..N @ Connect s[i].Up to s[i-1].Back by Queue(1)
  Connect s[N].Out to last.In by Queue(1)  Connect last.Out to s[N].Back by Queue(1)
""")


def diamonds(size: int, faulty: bool) -> str:
    """Stages that fork and join. One fork may feed only one side."""
    return system(size, SOURCE + SINK + STAGE + f"""Component Fork(i : 1..)
  Port In = Consumer Port Out[1..2] = Producer
  Computation = In.receive -> _Out[1].send ->
    (if i = {size if faulty else 0} then Rest |~| Computation else Rest) [] TICK
  where Rest = _Out[2].send -> Computation
Component Join Port In[1..2] = Consumer Port Out = Producer
  Computation = In[1].receive -> In[2].receive -> _Out.send -> Computation [] TICK
Instances src : Source  f[i : 1..N] : Fork(i)  a[1..N], b[1..N] : Stage  j[1..N] : Join
  sink : Sink(1)
Attachments Connect src.Out to f[1].In by Queue(2)
  Connect j[N].Out to sink.In[1] by Queue(2)
  forall i : 2..N @ Connect j[i-1].Out to f[i].In by Queue(2)
  forall i : 1..N @ Connect f[i].Out[1] to a[i].In by Queue(2)
  forall i : 1..N @ Connect f[i].Out[2] to b[i].In by Queue(2)
  forall i : 1..N @ Connect a[i].Out to j[i].In[1] by Queue(2)
  forall i : 1..N @ Connect b[i].Out to j[i].In[2] by Queue(2)
""")


def quorum(size: int, faulty: bool) -> str:
    """A leader answers once half its followers have. One answer may be lost."""
    return system(size, STAGE + f"""Component Leader
  Port U = Callee Port To[1..N] = Producer Port From[1..N] = Consumer
  Computation = U.call -> ((; i : 1..N @ _To[i].send -> TICK) ; Got[0]) [] TICK
  where Got[k] = Computation when k = N
    Got[k] = [] i : 1..N @ From[i].receive ->
      (if k = N / 2 then _U.ok -> Got[k + 1] else Got[k + 1])
Instances l : Leader  f[1..N] : Stage
Attachments forall i : 1..N @ Connect l.To[i] to f[i].In by Queue(2)
  forall i : 2..N @ Connect f[i].Out to l.From[i] by Queue(2)
  Connect f[1].Out to l.From[1] by {"Lossy" if faulty else "Queue(2)"}
""")


def directory(size: int, faulty: bool) -> str:
    """A directory moves a line between caches. With the fault, one drops it unsaid."""
    return system(size, f"""Component Cache Port Get = Caller Port Back = Callee
  Computation = miss -> _Get.call -> (Get.ok -> Held [] Get.err -> Computation) [] TICK
  where Held = hit -> Held [] Back.call -> flush -> _Back.ok -> Computation [] TICK
    {"[] drop -> Computation" * faulty}
Component Directory Port Get[1..N] = Callee Port Back[1..N] = Caller
  Computation = Own[0]
  where Own[o] = ([] i : 1..N @ Get[i].call -> Give[o, i]) [] TICK
    Give[0, i] = _Get[i].ok -> Own[i]
    Give[o, i] = _Back[o].call ->
      (Back[o].ok -> Give[0, i] [] Back[o].err -> _Get[i].err -> Own[o])
Instances c[1..N] : Cache  d : Directory
Attachments forall i : 1..N @ Connect c[i].Get to d.Get[i] by Call
  forall i : 1..N @ Connect d.Back[i] to c[i].Back by Call
""")


def shared_lock(size: int, faulty: bool) -> str:
    """A lock counts its readers, and lets a writer in at none. The fault miscounts."""
    return system(size, f"""Interface Type Holds =
  _take -> got -> _give -> Holds |~| TICK
Interface Type Grants = take -> _got -> give -> Grants [] TICK
Connector Lease Role Holder = Holds Role Lock = Grants
  Glue = Holder.take -> _Lock.take -> Lock.got -> _Holder.got ->
    Holder.give -> _Lock.give -> Glue [] TICK
Component Client Port P = Holds
  Computation = _P.take -> P.got -> use -> _P.give -> Computation |~| TICK
Component Lock Port R[1..N] = Grants Port W[1..5] = Grants
  Computation = Read[0]
  where Read[0] = ([] i : 1..N @ R[i].take -> _R[i].got -> Read[1]) [] TICK
      [] ([] i : 1..5 @ W[i].take -> _W[i].got -> W[i].give -> Read[0])
    Read[N] = [] i : 1..N @ R[i].give -> Read[N - {1 + faulty}]
    Read[k] = ([] i : 1..N @ R[i].take -> _R[i].got -> Read[k + 1])
      [] ([] i : 1..N @ R[i].give -> Read[k - 1])
Instances r[1..N] : Client  w[1..5] : Client  l : Lock
Attachments forall i : 1..N @ Connect r[i].P to l.R[i] by Lease
  forall i : 1..5 @ Connect w[i].P to l.W[i] by Lease
""")


def fan_out(size: int, faulty: bool) -> str:
    """Each service calls three later ones at once. The fault calls an early one."""
    draw = random.Random(3)
    calls = [draw.sample(range(i + 1, size), min(3, size - 1 - i)) for i in range(size)]
    calls[size - 4] += [1] * faulty
    body = """Component Client Port P = Caller
  Computation = _P.call -> (P.ok -> Computation [] P.err -> Computation) |~| TICK
""" + LEAF + f"""Component Service(n : 1.., m : 1..)
  Port U[1..n] = Callee Port D[1..m] = Caller
  Computation = ([] u : 1..n @ U[u].call ->
    ((||| d : 1..m @ _D[d].call -> (D[d].ok -> TICK [] D[d].err -> TICK)) ;
      {SERVES.format("U[u]", "Computation")})) [] TICK
Instances"""
    links = "Attachments\n"
    for i in range(size):
        callers = [f"s{j}.D[{own.index(i) + 1}]"
                   for j, own in enumerate(calls) if i in own]
        if not callers or i < 3:
            body += f" c{i} : Client"
            callers.append(f"c{i}.P")
        body += (f" s{i} : Service({len(callers)}, {len(calls[i])})\n" if calls[i]
                 else f" s{i} : Leaf({len(callers)})\n")
        links += "".join(f"  Connect {caller} to s{i}.U[{u}] by Call\n"
                         for u, caller in enumerate(callers, 1))
    return system(size, body + links)


# Each with a size that gives it a few hundred parts.
ALL: list[tuple[Callable[[int, bool], str], int]] = [
    (token_ring, 60), (logged_ring, 60), (grid, 10), (wavefront, 10), (saga, 60),
    (layers, 60), (locks, 60), (connection_pool, 100), (broker, 50), (workers, 60),
    (election, 50), (feedback, 100), (scatter_tree, 64), (replicas, 50),
    (philosophers, 150), (barrier, 80), (choreography, 80), (diamonds, 30),
    (quorum, 30), (directory, 30), (shared_lock, 50), (fan_out, 40),
]

if __name__ == "__main__":
    print(globals()[sys.argv[1]](int(sys.argv[2]), len(sys.argv) > 3))
