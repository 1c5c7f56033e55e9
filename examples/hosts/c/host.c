// An engine's loop around a Ludic game, in C. Run it from the folder above; docs/embedding.md says how to build it.
#include <ludic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// West of here it is pitch dark.
enum { LAMP_POST = -60, FIXED_ONE = 65536 };

static void must(LudicError *error) {
  if (!error) return;
  fprintf(stderr, "%s\n", ludic_error_message(error));
  exit(1);
}

static void check(bool holds, const char *claim) {
  if (holds) return;
  fprintf(stderr, "it is not so that %s\n", claim);
  exit(1);
}

static LudicValue integer(int number) { return (LudicValue){.kind = LUDIC_INT, .number = number}; }

static const char *light_at(void *calls, const LudicValue *args, size_t count, LudicValue *result) {
  if (count != 2) return "light_at takes x and y";
  *(int *)calls += 1;
  *result = (LudicValue){.kind = LUDIC_FIXED, .number = args[0].number >= LAMP_POST ? FIXED_ONE : 0};
  return NULL;
}

static int32_t spawn(LudicSim *sim, const char *model, int faction) {
  LudicNamed id = {"id", integer(faction)};
  LudicPart part = {"Faction", &id, 1};
  int32_t entity;
  must(ludic_sim_spawn(sim, model, &part, 1, &entity));
  return entity;
}

// Walks the thief out of the dark, and gives the checksum at the end.
static int64_t sneak(LudicSim *sim, int32_t thief) {
  LudicField x;
  must(ludic_sim_field(sim, "Position", "x", &x));
  for (int step = 0; step < 30; step++) {
    must(ludic_sim_set(sim, thief, x, 0, integer(3 * step - 120)));
    must(ludic_sim_step(sim));
  }
  LudicColumn xs;
  must(ludic_sim_column(sim, x, &xs));
  check(((const int32_t *)xs.rows)[thief & LUDIC_SLOT_MASK] == -33, "the column holds the thief's place");
  int64_t checksum;
  must(ludic_sim_checksum(sim, &checksum));
  return checksum;
}

static int count_sightings(LudicSim *sim) {
  for (int sightings = 0;; sightings++) {
    LudicOutput output;
    must(ludic_sim_next_output(sim, &output));
    if (output.kind == LUDIC_OUTPUT_KIND_NONE) return sightings;
    printf("frame %d: entity %d spotted entity %d\n", output.frame, (int)output.fields[0].value.number,
           (int)output.fields[1].value.number);
  }
}

// A mistake comes back as an error that names it, and changes nothing.
static void expect_refusal(LudicError *error, LudicErrorKind kind, const char *words) {
  check(error && ludic_error_kind(error) == kind && strstr(ludic_error_message(error), words), words);
  ludic_error_free(error);
}

int main(void) {
  const char *events[] = {"TargetSpotted"};
  LudicProgram *program;
  must(ludic_program_load("watchpost.ludic", events, 1, &program));

  int calls = 0;
  LudicExtern externs[] = {{"light_at", light_at, &calls}};
  LudicSim *sim;
  must(ludic_sim_new(program, &(LudicOptions){.externs = externs, .extern_count = 1}, &sim));
  must(ludic_sim_start(sim));
  int32_t guard = spawn(sim, "Guard", 2), thief = spawn(sim, "Thief", 1);

  LudicSnapshot *before = ludic_snapshot_new();
  must(ludic_sim_snapshot(sim, before));
  int64_t first = sneak(sim, thief);
  must(ludic_sim_restore(sim, before));
  check(sneak(sim, thief) == first, "a rollback repeats exactly");
  check(count_sightings(sim) == 1 && calls == 60, "the rollback dropped the first sighting");

  const LudicDraw *draws;
  size_t count;
  must(ludic_sim_draw_list(sim, &draws, &count));
  check(count == 2 && draws[1].kind == LUDIC_DRAW_KIND_CIRCLE && draws[1].x == -33, "both were drawn");

  const uint8_t *save;
  size_t size;
  LudicSim *copy;
  LudicField state;
  LudicValue doing;
  must(ludic_sim_save(sim, &save, &size));
  must(ludic_sim_new(program, NULL, &copy));
  expect_refusal(ludic_sim_load(copy, save, size / 2, NULL), LUDIC_ERROR_KIND_LOAD, "cut short");
  must(ludic_sim_load(copy, save, size, NULL));
  must(ludic_sim_field(copy, "Brain", "state", &state));
  must(ludic_sim_get(copy, guard, state, 0, &doing));
  check(doing.kind == LUDIC_VARIANT && strcmp(doing.text, "Patrol") != 0, "the loaded guard is after the thief");

  LudicProgram *broken;
  expect_refusal(ludic_sim_field(sim, "Positon", "x", &state), LUDIC_ERROR_KIND_USAGE, "did you mean `Position`");
  expect_refusal(ludic_sim_step(NULL), LUDIC_ERROR_KIND_USAGE, "`sim` is NULL");
  expect_refusal(ludic_program_from_source("a.ludic", "entry { pritn(1) }", NULL, 0, &broken), LUDIC_ERROR_KIND_COMPILE,
                 "did you mean `print`");

  ludic_snapshot_free(before);
  ludic_sim_free(copy);
  ludic_sim_free(sim);
  ludic_program_free(program);
  puts("all is well");
  return 0;
}
