/* What the parts of `modvm bench` share. */
#ifndef MODVM_RUNTIME_CLI_BENCH_BENCH_H
#define MODVM_RUNTIME_CLI_BENCH_BENCH_H

#include "runtime/cli/command.h"

/* Another interpreter. A word of its command may be a placeholder: see peer_command_for(). */
typedef struct Peer {
    const char *name;
    Texts words;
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
    Samples whole, compile, run;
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
} Workload;

typedef struct Bench {
    Heap *heap;
    uint32_t runs, warm_ups, seconds_allowed;
    Peers peers;
    VECTOR(Workload) workloads;
} Bench;

/* bench_peers.c */

const char *peer_check(const char *line);
/* From --vs and --peers, in the user's order; or says what is wrong. */
bool peers_read(const Invocation *invocation, Peers *peers);
/* The peer's command line for a workload, or no words if that has no twin for it. */
Texts peer_command_for(Heap *heap, const Peer *peer, const char *script);
/* The path of the file that has the script's name and this ending, or NULL if there is none. */
const char *find_sibling(Heap *heap, const char *script, Slice ending);

/* bench_measure.c */

/* --once: runs the scripts in this process, and gives the figures on stderr. */
ExitStatus bench_run_once(Invocation *invocation);
void bench_measure(Bench *bench);
/* The samples must not be empty. */
Figure figure_of(Samples *samples);

/* bench_report.c */

/* How many times as fast as the peer modvm ran a workload, or 0 if either has no time. */
double speed_over(const Workload *workload, uint32_t peer);
Slice bench_table(const Bench *bench);
Slice bench_json(const Bench *bench);

/* bench_chart.c */

Slice bench_chart(const Bench *bench);

#endif
