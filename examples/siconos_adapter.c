/* Debian's Siconos as an external solver, for 3D Coulomb problems without joints.
 *
 *   sudo apt install libsiconos-numerics-dev libfclib-dev libhdf5-dev libsuitesparse-dev
 *   cc -O2 -o siconos_adapter examples/siconos_adapter.c -I/usr/include/siconos -I/usr/include/siconos/numerics \
 *      -I/usr/include/suitesparse $(pkg-config --cflags --libs hdf5) -lsiconos_numerics -lfclib -lm
 *   conebench compare brazil-nut -s nsgs -s siconos:method=nsgs --measure siconos-local \
 *      --external siconos='./siconos_adapter {problem} {request} {solution}'
 *
 * `method` is nsgs (the default), prox, admm or newton. Siconos stops by its own test, which is what
 * `--measure siconos-local` measures. The reported time covers forming W and solving, not reading.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <fclib.h>
#include <hdf5.h>

#include "CSparseMatrix_internal.h"
#include "FrictionContactProblem.h"
#include "Friction_cst.h"
#include "GlobalFrictionContactProblem.h"
#include "NonSmoothDrivers.h"
#include "NumericsMatrix.h"
#include "SolverOptions.h"
#include "SparseBlockMatrix.h"

static char request[1 << 24];

static void require(int holds, const char *otherwise) {
  if (holds) return;
  fprintf(stderr, "%s\n", otherwise);
  exit(1);
}

/* The request is compact JSON, so a key's value follows it at once. */
static double requested(const char *key) { return atof(strstr(request, key) + strlen(key)); }

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + 1e-9 * time.tv_nsec;
}

/* conebench writes compressed columns. */
static NumericsMatrix *sparse(const struct fclib_matrix *columns) {
  NumericsMatrix *matrix = NM_create(NM_SPARSE, columns->m, columns->n);
  NM_triplet_alloc(matrix, columns->nzmax);
  for (int column = 0; column < columns->n; column++)
    for (int at = columns->p[column]; at < columns->p[column + 1]; at++)
      NM_entry(matrix, columns->i[at], column, columns->x[at]);
  return matrix;
}

/* Sets `begun` once the file is read. */
static FrictionContactProblem *read_problem(const char *path, double *begun) {
  hid_t file = H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT);
  if (H5Lexists(file, "fclib_local", H5P_DEFAULT) > 0) {
    struct fclib_local *local = fclib_read_local(path);
    require(local->spacedim == 3 && !local->V, "the adapter takes 3D contacts only");
    NumericsMatrix *delassus = sparse(local->W);
    *begun = now();
    return frictionContactProblem_new_with_data(3, local->W->m / 3, delassus, local->q, local->mu);
  }
  struct fclib_global *global = fclib_read_global(path);
  require(global->spacedim == 3 && !global->G, "the adapter takes 3D contacts only");
  NumericsMatrix *mass = sparse(global->M), *directions = sparse(global->H);
  int is_diagonal = global->M->nzmax == global->M->n;
  *begun = now();
  if (is_diagonal) {
    for (int dof = 0; dof < global->M->n; dof++) global->M->x[dof] = 1 / global->M->x[dof];
    NumericsMatrix *response = NM_multiply(NM_transpose(directions), sparse(global->M));
    NM_gemv(1, response, global->f, 1, global->w);
    return frictionContactProblem_new_with_data(3, global->H->n / 3, NM_multiply(response, directions), global->w, global->mu);
  }
  GlobalFrictionContactProblem problem = {.dimension = 3, .numberOfContacts = global->H->n / 3, .M = mass,
                                          .H = directions, .q = global->f, .b = global->w, .mu = global->mu};
  return globalFrictionContact_reformulation_FrictionContact(&problem);
}

int main(int count, char **words) {
  require(count == 4, "usage: siconos_adapter PROBLEM REQUEST SOLUTION");
  FILE *file = fopen(words[2], "r");
  require(file && fread(request, 1, sizeof request - 1, file) > 0, "cannot read the request");
  require(strstr(request, "\"law\":\"coulomb\",\"facets\":null") != NULL, "the adapter solves the Coulomb cone only");
  int method = strstr(request, "\"method\":\"prox\"")     ? SICONOS_FRICTION_3D_PROX
               : strstr(request, "\"method\":\"admm\"")   ? SICONOS_FRICTION_3D_ADMM
               : strstr(request, "\"method\":\"newton\"") ? SICONOS_FRICTION_3D_NSN_AC
                                                          : SICONOS_FRICTION_3D_NSGS;
  require(method != SICONOS_FRICTION_3D_NSGS || !strstr(request, "\"method\"") || strstr(request, "\"method\":\"nsgs\""),
          "method must be nsgs, prox, admm or newton");
  SolverOptions *options = solver_options_create(method);
  options->dparam[SICONOS_DPARAM_TOL] = requested("\"tolerance\":");
  options->iparam[SICONOS_IPARAM_MAX_ITER] = requested("\"max_iterations\":");
  if (method == SICONOS_FRICTION_3D_ADMM) {
    options->iparam[SICONOS_FRICTION_3D_ADMM_IPARAM_INITIAL_RHO] = SICONOS_FRICTION_3D_ADMM_INITIAL_RHO_NORM_INF;
    options->iparam[SICONOS_FRICTION_3D_ADMM_IPARAM_RHO_STRATEGY] = SICONOS_FRICTION_3D_ADMM_RHO_STRATEGY_RESIDUAL_BALANCING;
  }

  double begun;
  FrictionContactProblem *problem = read_problem(words[1], &begun);
  int rows = 3 * problem->numberOfContacts;
  /* Its sweeps are fastest on 3 by 3 blocks. */
  if (method == SICONOS_FRICTION_3D_NSGS && problem->M->storageType == NM_SPARSE) {
    NumericsMatrix *blocks = NM_create(NM_SPARSE_BLOCK, rows, rows);
    SBM_from_csparse(3, NM_csc(problem->M), blocks->matrix1);
    problem->M = blocks;
  }
  double *impulses = calloc(rows, sizeof(double)), *velocities = calloc(rows, sizeof(double));
  fc3d_driver(problem, impulses, velocities, options);
  double seconds = now() - begun;

  require((file = fopen(words[3], "w")) != NULL, "cannot write the solution");
  fprintf(file, "{\"iterations\": %d, \"seconds\": %.9f, \"impulses\": [", options->iparam[SICONOS_IPARAM_ITER_DONE], seconds);
  for (int row = 0; row < rows; row++)
    fprintf(file, impulses[row] - impulses[row] == 0 ? "%s%.17g" : "%snull", row ? ", " : "", impulses[row]);
  fputs("]}\n", file);
  return fclose(file) != 0;
}
