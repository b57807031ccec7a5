/* What a problem of `placewire eval` needs before the harness is confined. */
#ifndef PLW_CLI_EVAL_PROBLEM_H
#define PLW_CLI_EVAL_PROBLEM_H

#include "native/cli/node.h"

/* Lets the harness read the problem's files. If it has Python, this starts that too, and gives the
 * harness the only way to reach it. */
plw_status plw_eval_prepare_problem(const char *path, plw_node_run *run, plw_error *error);

#endif
