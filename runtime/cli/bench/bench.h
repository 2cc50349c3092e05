/* What the parts of `modvm bench` share. */
#ifndef MODVM_RUNTIME_CLI_BENCH_BENCH_H
#define MODVM_RUNTIME_CLI_BENCH_BENCH_H

#include "runtime/cli/command.h"

#define BENCH_FORMAT "modvm bench"
#define BENCH_VERSION 1

/* Another interpreter. A word of its command may be a placeholder: see peer_command_for(). */
typedef struct Peer {
    const char *name;
    Texts words;
    Texts version_words; /* the command that prints its version */
    const char *version; /* NULL if it is not known */
} Peer;

typedef VECTOR(Peer) Peers;

typedef enum Verdict {
    VERDICT_TIMED,
    VERDICT_MISSING, /* the program is not installed */
    VERDICT_WRONG,
    VERDICT_FAILED
} Verdict;

/* In milliseconds of CPU time. */
typedef VECTOR(double) Samples;

typedef struct Figure {
    double median, least, most;
} Figure;

/* One command line and its runs. Workloads that have one twin share its timing. */
typedef struct Timing {
    Texts words; /* then NULL */
    Verdict verdict;
    const char *problem; /* for any other verdict than VERDICT_TIMED */
    uint32_t rounds;     /* that it has been run in, the warm-up among them */
    Samples whole, compile, run, start_up;
    uint64_t peak_bytes;
} Timing;

typedef struct Workload {
    const char *path, *name;
    const Dialect *dialect;
    Slice answer;    /* NULL bytes until it is known */
    bool has_answer; /* in a file; otherwise the first run's output stands for it */
    Timing *own;
    Timing **peers;        /* in step with the peers; NULL where there is no twin */
    uint64_t instructions; /* 0 if they were not counted */
    Figure earlier;        /* from --compare, or zeros */
} Workload;

typedef struct Bench {
    Heap *heap;
    uint32_t runs, warm_ups, seconds_allowed;
    Peers peers;
    VECTOR(Workload) workloads;
    Machine machine;

    bool compares;
    int earlier_runs;
    const char *earlier_processor; /* NULL if it was not recorded */
} Bench;

/* peers.c */

const char *peer_check(const char *line);
/* From --vs and --peers, in the user's order; or says what is wrong. */
bool peers_read(const Invocation *invocation, Peers *peers);
/* Runs the version command of each peer. */
void peers_ask_versions(const Bench *bench);
/* The peer's command line for a workload, or no words if that has no twin for it. */
Texts peer_command_for(Heap *heap, const Peer *peer, const char *script);
/* The path of the file that has the script's name and this ending, or NULL if there is none. */
const char *find_sibling(Heap *heap, const char *script, Slice ending);

/* measure.c */

/* --once: runs the scripts in this process, and gives the figures on stderr. */
ExitStatus bench_run_once(Invocation *invocation);
void bench_measure(Bench *bench);
/* The samples must not be empty. */
Figure figure_of(Samples *samples);

/* Of the whole process; 0 where there is no timing, or it has no time. */
double median_time(Timing *timing);

/* compare.c */

typedef enum Change {
    CHANGE_UNKNOWN, /* one side has no time */
    CHANGE_UNSURE,  /* one side has too few runs */
    CHANGE_NONE,
    CHANGE_FASTER,
    CHANGE_SLOWER
} Change;

/* Gives the workloads their earlier figures, or says what is wrong. */
bool compare_read(Bench *bench, const char *path, uint64_t size_limit);
Change change_of(const Bench *bench, const Workload *workload);

/* report.c */

/* How many times as fast as the peer modvm ran a workload, or 0 if either has no time. */
double speed_over(const Workload *workload, uint32_t peer);
Slice bench_table(const Bench *bench);
Slice bench_json(const Bench *bench);

/* chart.c */

Slice bench_chart(const Bench *bench);

#endif
