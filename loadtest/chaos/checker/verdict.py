from dataclasses import dataclass, field


@dataclass
class Verdict:
    promise: int
    title: str
    examined: int = 0
    violations: list[str] = field(default_factory=list)

    @property
    def kept(self) -> bool:
        return not self.violations

    def count(self, things: int, what: str) -> None:
        """Notes what a check is about to examine. With nothing to examine, it proves nothing."""
        self.examined += things
        if not things:
            self.violations.append(f"there were no {what} to examine")

    def broken(self, how: str) -> None:
        if how not in self.violations:
            self.violations.append(how)
