"""What a profile can do. Shared code asks these questions instead of comparing profile names."""

from translator.profiles import Profile


class Target:
    """The defaults describe shader models 4 and 5."""

    def __init__(self, profile: Profile) -> None:
        self.profile = profile
        self.has_integers = True  # otherwise integers and booleans are held as floats
        self.has_branches = True  # otherwise every `if` becomes selects
        self.has_loops = True  # otherwise every loop is unrolled
        self.has_indexable_temps = True  # otherwise a local array's run-time index becomes selects
        self.has_indexable_constants = True  # likewise, a uniform array's
        self.has_direct_outputs = True  # any instruction may write an output register
        self.max_nesting = 64  # of branches and loops together
        self.max_temps = 4096  # registers, with the rows of indexable temporaries
