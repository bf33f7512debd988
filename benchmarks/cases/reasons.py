"""Why some cases miss their targets. A reason that fits one case only stands beside that case."""

INTERPRETED_LOOP = (
    "Without numba, the elimination of a tree or a grid runs Python code for each state. The "
    "reference's sparse LU is compiled, but subtracts."
)
DENSE_ELIMINATION = (
    "The reference is one LU factorization in LAPACK, which subtracts and can lose every digit. "
    "Our elimination never subtracts, but makes Python calls for each block of states, and "
    "without numba for each state."
)
DEPTH_FIRST_SEARCH = (
    "We and the reference both call scipy's depth-first search, which waits for memory. We also "
    "copy and validate the matrix."
)
ERROR_ESTIMATE = "The eigenvalues are computed twice, to estimate their rounding errors."
RANDOM_NUMBERS = (
    "Where the steps are predictable, drawing the uniform numbers takes over half of our time."
)
LARGE_TABLE = (
    "On 1,000 dense states, we and quantecon both spend the time on the cumulative sums and on "
    "waiting for memory. An alias table would wait less, but would change the path of a seed."
)
SAME_LOOP = "Without numba, the loop is the reference's own `bisect`, so either may be ahead."
VALIDATION_PASSES = (
    "The job reads its input once or twice, and validating that input reads it as often again."
)
LABEL_LOOKUPS = "Each state is looked up by its label and validated, at a few microseconds each."
NGRAM_FILTER = (
    "Preparing the fast search takes about a millisecond, which only a longer series repays."
)
SPARSE_ELIMINATION = (
    "A large sparse chain must first be ordered, and a grid then takes thousands of small dense "
    "eliminations, each with calls from Python."
)
PROCESS_SETUP = (
    "Building the process solves for its stationary distribution, in a millisecond or two."
)
