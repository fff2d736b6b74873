/* c_client INPUT OUTPUT END [NAME VALUE]...: evolves a file through the C interface. A value that
 * is one number, or several with commas, is given as numbers. */

#include <infall/infall.h>
#include <stdio.h>
#include <stdlib.h>

static void check(infall_status status) {
  if (status == INFALL_OK) return;
  fprintf(stderr, "%s\n", infall_error_message());
  exit((int)status);
}

static void set_option(infall_options* options, char const* name, char const* value) {
  double numbers[3];
  size_t count = 0;
  for (char const* next = value; count < 3;) {
    char* end = NULL;
    numbers[count++] = strtod(next, &end);
    if (*end == '\0') {
      check(infall_options_set_numbers(options, name, count, numbers));
      return;
    }
    if (*end != ',') break;
    next = end + 1;
  }
  check(infall_options_set_text(options, name, value));
}

int main(int argc, char** argv) {
  infall_options* options = NULL;
  infall_snapshot* start = NULL;
  infall_snapshot* end = NULL;
  infall_simulation* simulation = NULL;
  if (argc < 4) return INFALL_BAD_INPUT;
  check(infall_options_create(&options));
  for (int k = 4; k + 1 < argc; k += 2) set_option(options, argv[k], argv[k + 1]);
  check(infall_snapshot_load(&start, argv[1], options));
  check(infall_simulation_create(&simulation, start, options));
  check(infall_simulation_advance_to(simulation, strtod(argv[3], NULL)));
  check(infall_simulation_snapshot(simulation, &end));
  check(infall_snapshot_save(end, argv[2], options));
  infall_snapshot_destroy(end);
  infall_simulation_destroy(simulation);
  infall_snapshot_destroy(start);
  infall_options_destroy(options);
  return 0;
}
