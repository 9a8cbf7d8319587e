/* Debian's Siconos as an external solver, for 3D Coulomb problems without joints.
 *
 *   sudo apt install libsiconos-numerics-dev libfclib-dev libhdf5-dev libsuitesparse-dev
 *   cc -O2 -o siconos_adapter examples/siconos_adapter.c -I/usr/include/siconos \
 *      -I/usr/include/siconos/numerics -I/usr/include/suitesparse \
 *      $(pkg-config --cflags --libs hdf5) -lsiconos_numerics -lfclib -lm
 *   conebench compare brazil-nut -s nsgs -s siconos:method=nsgs --measure siconos-local \
 *      --external siconos='./siconos_adapter {problem} {request} {solution}'
 *
 * `method` is nsgs (the default), prox, admm or newton. Siconos stops by its own test, which is
 * what `--measure siconos-local` measures. The reported time covers forming W and solving, and not
 * reading.
 */
#include <math.h>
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

/* The text of the request, of which the first 16 MiB are read. */
static char request[1 << 24];

static void require(int holds, const char *otherwise) {
  if (holds) return;
  fprintf(stderr, "%s\n", otherwise);
  exit(1);
}

static void read_request(const char *path) {
  FILE *file = fopen(path, "r");
  require(file && fread(request, 1, sizeof request - 1, file) > 0, "cannot read the request");
  fclose(file);
}

static int request_has(const char *text) { return strstr(request, text) != NULL; }

/* The request is compact JSON, so a key's value follows it at once. */
static double requested_number(const char *key) { return atof(strstr(request, key) + strlen(key)); }

static int requested_method(void) {
  if (request_has("\"method\":\"prox\"")) return SICONOS_FRICTION_3D_PROX;
  if (request_has("\"method\":\"admm\"")) return SICONOS_FRICTION_3D_ADMM;
  if (request_has("\"method\":\"newton\"")) return SICONOS_FRICTION_3D_NSN_AC;
  require(!request_has("\"method\"") || request_has("\"method\":\"nsgs\""),
          "method must be nsgs, prox, admm or newton");
  return SICONOS_FRICTION_3D_NSGS;
}

static SolverOptions *requested_options(int method) {
  SolverOptions *options = solver_options_create(method);
  options->dparam[SICONOS_DPARAM_TOL] = requested_number("\"tolerance\":");
  options->iparam[SICONOS_IPARAM_MAX_ITER] = requested_number("\"max_iterations\":");
  if (method == SICONOS_FRICTION_3D_ADMM) {
    options->iparam[SICONOS_FRICTION_3D_ADMM_IPARAM_INITIAL_RHO] =
        SICONOS_FRICTION_3D_ADMM_INITIAL_RHO_NORM_INF;
    options->iparam[SICONOS_FRICTION_3D_ADMM_IPARAM_RHO_STRATEGY] =
        SICONOS_FRICTION_3D_ADMM_RHO_STRATEGY_RESIDUAL_BALANCING;
  }
  return options;
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + 1e-9 * time.tv_nsec;
}

/* Every matrix of {problem} is in compressed columns. */
static NumericsMatrix *sparse(const struct fclib_matrix *columns) {
  NumericsMatrix *matrix = NM_create(NM_SPARSE, columns->m, columns->n);
  NM_triplet_alloc(matrix, columns->nzmax);
  for (int column = 0; column < columns->n; column++)
    for (int at = columns->p[column]; at < columns->p[column + 1]; at++)
      NM_entry(matrix, columns->i[at], column, columns->x[at]);
  return matrix;
}

/* Each reader sets `begun` once the file is read. */
static FrictionContactProblem *read_local(const char *path, double *begun) {
  struct fclib_local *local = fclib_read_local(path);
  require(local->spacedim == 3 && !local->V, "the adapter takes 3D contacts only");
  NumericsMatrix *delassus = sparse(local->W);
  *begun = now();
  return frictionContactProblem_new_with_data(3, local->W->m / 3, delassus, local->q, local->mu);
}

/* Forms W = HᵀM⁻¹H and q = HᵀM⁻¹f + w. */
static FrictionContactProblem *read_global(const char *path, double *begun) {
  struct fclib_global *global = fclib_read_global(path);
  require(global->spacedim == 3 && !global->G, "the adapter takes 3D contacts only");
  NumericsMatrix *mass = sparse(global->M);
  NumericsMatrix *directions = sparse(global->H);
  int contacts = global->H->n / 3;
  int is_diagonal = global->M->nzmax == global->M->n;
  *begun = now();
  if (is_diagonal) {
    /* In place, M becomes M⁻¹ and w becomes q. */
    for (int dof = 0; dof < global->M->n; dof++) global->M->x[dof] = 1 / global->M->x[dof];
    NumericsMatrix *response = NM_multiply(NM_transpose(directions), sparse(global->M));
    NM_gemv(1, response, global->f, 1, global->w);
    NumericsMatrix *delassus = NM_multiply(response, directions);
    return frictionContactProblem_new_with_data(3, contacts, delassus, global->w, global->mu);
  }
  GlobalFrictionContactProblem problem = {
      .dimension = 3,
      .numberOfContacts = contacts,
      .M = mass,
      .H = directions,
      .q = global->f,
      .b = global->w,
      .mu = global->mu,
  };
  return globalFrictionContact_reformulation_FrictionContact(&problem);
}

static FrictionContactProblem *read_problem(const char *path, double *begun) {
  hid_t file = H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT);
  int is_local = H5Lexists(file, "fclib_local", H5P_DEFAULT) > 0;
  return is_local ? read_local(path, begun) : read_global(path, begun);
}

/* JSON has no infinity and no NaN, so those are written as null. */
static void write_solution(const char *path, const double *impulses, int rows, int iterations,
                           double seconds) {
  FILE *file = fopen(path, "w");
  require(file != NULL, "cannot write the solution");
  fprintf(file, "{\"iterations\": %d, \"seconds\": %.9f, \"impulses\": [", iterations, seconds);
  for (int row = 0; row < rows; row++) {
    if (row > 0) fputs(", ", file);
    if (isfinite(impulses[row])) {
      fprintf(file, "%.17g", impulses[row]);
    } else {
      fputs("null", file);
    }
  }
  fputs("]}\n", file);
  require(fclose(file) == 0, "cannot write the solution");
}

int main(int count, char **words) {
  require(count == 4, "usage: siconos_adapter PROBLEM REQUEST SOLUTION");
  read_request(words[2]);
  require(request_has("\"law\":\"coulomb\",\"facets\":null"),
          "the adapter solves the Coulomb cone only");
  int method = requested_method();
  SolverOptions *options = requested_options(method);

  double begun;
  FrictionContactProblem *problem = read_problem(words[1], &begun);
  int rows = 3 * problem->numberOfContacts;
  /* Its sweeps are fastest on 3 by 3 blocks. */
  if (method == SICONOS_FRICTION_3D_NSGS && problem->M->storageType == NM_SPARSE) {
    NumericsMatrix *blocks = NM_create(NM_SPARSE_BLOCK, rows, rows);
    SBM_from_csparse(3, NM_csc(problem->M), blocks->matrix1);
    problem->M = blocks;
  }
  double *impulses = calloc(rows, sizeof(double));
  double *velocities = calloc(rows, sizeof(double));
  fc3d_driver(problem, impulses, velocities, options);
  double seconds = now() - begun;

  write_solution(words[3], impulses, rows, options->iparam[SICONOS_IPARAM_ITER_DONE], seconds);
  return 0;
}
