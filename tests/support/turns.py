"""Run several actors one step at a time, in an order that a seed decides."""

import threading


class Killed(BaseException):
    """Not an Exception, so that the code under test cannot answer it."""


class Actor:
    def __init__(self, name, work):
        self.name, self.killed, self.done, self.error = name, False, False, None
        self.go = threading.Semaphore(0)
        self.work = work


class Turns:
    """Only one actor runs at a time. It hands over by calling step(), from whichever of its threads."""

    def __init__(self):
        self.current, self.log, self._actors = None, [], []
        self._back = threading.Semaphore(0)

    @property
    def waiting(self):
        return [actor for actor in self._actors if not actor.done]

    def add(self, name, work):
        actor = Actor(name, work)
        self._actors = [*self.waiting, actor]
        threading.Thread(target=self._live, args=(actor,), daemon=True).start()
        return actor

    def step(self, what):
        actor = self.current
        if actor is None:
            return
        if not actor.killed:
            self._back.release()
            actor.go.acquire()
        if actor.killed:
            raise Killed
        self.log.append(f"{actor.name}: {what}")

    def advance(self, actor):
        self.current = actor
        actor.go.release()
        assert self._back.acquire(timeout=120), f"{actor.name} hangs"
        self.current = None
        if actor.error:
            raise actor.error

    def kill(self, actor):
        self.log.append(f"{actor.name} is killed")
        actor.killed = True
        self.advance(actor)

    def _live(self, actor):
        actor.go.acquire()
        try:
            if not actor.killed:
                actor.work()
        except Killed:
            pass
        except Exception as error:  # noqa: BLE001 - advance() raises it in the test's thread
            actor.error = error
        actor.done = True
        self._back.release()
