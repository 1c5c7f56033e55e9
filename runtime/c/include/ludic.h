// The C API of Ludic. Generated from runtime/c/src; docs/embedding.md is the guide.
//
// A function that can fail returns NULL, or an error for the caller to free. Text is UTF-8 and ends in a zero byte.
// Text and arrays that a sim hands out are its own, and last until the next call on it.
// A sim is used by one thread at a time, and never from inside one of its own `extern` functions.

#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

// No entity.
#define LUDIC_NONE -1

// An entity's row in a column is its handle under this mask.
#define LUDIC_SLOT_MASK 1048575

#define LUDIC_VOID 0

#define LUDIC_BOOL 1

#define LUDIC_INT 2

#define LUDIC_LONG 3

// 65536 is 1.0.
#define LUDIC_FIXED 4

#define LUDIC_ENTITY 5

#define LUDIC_TEXT 6

// A variant of an enum, by name.
#define LUDIC_VARIANT 7

// Two `fixed`.
#define LUDIC_VECTOR 8

#define LUDIC_IVEC2 9

typedef enum LudicErrorKind {
  // A missing argument, an unknown name or a value that does not fit. Nothing has changed.
  LUDIC_ERROR_KIND_USAGE,
  LUDIC_ERROR_KIND_COMPILE,
  // The game failed. The sim refuses to step or save until a snapshot or a save is restored.
  LUDIC_ERROR_KIND_RUNTIME,
  // A save is damaged, or does not fit the program. Nothing has changed.
  LUDIC_ERROR_KIND_LOAD,
  // A fault in Ludic itself. Free the sim.
  LUDIC_ERROR_KIND_INTERNAL,
} LudicErrorKind;

typedef enum LudicOutputKind {
  // There is nothing more.
  LUDIC_OUTPUT_KIND_NONE,
  LUDIC_OUTPUT_KIND_PRINT,
  LUDIC_OUTPUT_KIND_EVENT,
  // The game called `save(slot)`.
  LUDIC_OUTPUT_KIND_SAVE,
  // The game called `load(slot)`.
  LUDIC_OUTPUT_KIND_LOAD,
} LudicOutputKind;

typedef enum LudicDrawKind {
  LUDIC_DRAW_KIND_CLEAR,
  // `x` and `y` are the world position of the screen's top-left corner, for the commands that follow.
  LUDIC_DRAW_KIND_CAMERA,
  // `a` and `b` are the width and height.
  LUDIC_DRAW_KIND_RECTANGLE,
  // `a` and `b` are the other end.
  LUDIC_DRAW_KIND_LINE,
  // `a` is the radius.
  LUDIC_DRAW_KIND_CIRCLE,
  // `a` is the scale.
  LUDIC_DRAW_KIND_TEXT,
  LUDIC_DRAW_KIND_SPRITE,
} LudicDrawKind;

// What went wrong.
typedef struct LudicError LudicError;

// A compiled game. Any number of sims can run it, on any threads, and it may be freed before them.
typedef struct LudicProgram LudicProgram;

// One running game.
typedef struct LudicSim LudicSim;

// The whole state of a sim, in memory.
typedef struct LudicSnapshot LudicSnapshot;

typedef struct LudicValue {
  // `LUDIC_INT`, `LUDIC_TEXT` and so on.
  uint32_t kind;
  // Of every kind that is one number.
  int64_t number;
  // Of a pair.
  int32_t x;
  int32_t y;
  // Of text or a variant.
  const char *text;
} LudicValue;

// A field of an event.
typedef struct LudicNamed {
  const char *name;
  struct LudicValue value;
} LudicNamed;

// A property, and those of its fields that do not take their defaults.
typedef struct LudicPart {
  const char *property;
  const struct LudicNamed *fields;
  size_t field_count;
} LudicPart;

// A field of a property, looked up once. It holds until the sim's program is reloaded.
typedef struct LudicField {
  size_t id;
} LudicField;

// A field of every entity, by slot. The rows of entities without the property mean nothing.
typedef struct LudicColumn {
  const void *rows;
  size_t count;
  // In bytes: 1 for a `bool`, 8 for a `long` or a pair, and otherwise 4; times the length of an inline array.
  size_t row_size;
} LudicColumn;

typedef struct LudicOutput {
  enum LudicOutputKind kind;
  int32_t frame;
  // What was printed, or the name of the event or slot.
  const char *text;
  const struct LudicNamed *fields;
  size_t field_count;
  bool vetoed;
} LudicOutput;

// One drawing command, in pixels.
typedef struct LudicDraw {
  enum LudicDrawKind kind;
  int32_t x;
  int32_t y;
  int32_t a;
  int32_t b;
  // 0xRRGGBB
  int32_t color;
  bool filled;
  // The text, or the sprite's name.
  const char *text;
} LudicDraw;

// One of the game's `extern` functions.
typedef struct LudicExtern {
  const char *name;
  // Writes `result` and returns NULL, or returns why it failed. Either text is copied at once.
  const char *(*call)(void *data, const struct LudicValue *args, size_t count, struct LudicValue *result);
  void *data;
} LudicExtern;

// All zeros is a good default.
typedef struct LudicOptions {
  uint64_t seed;
  // 0 is one for each core. It never changes a result.
  size_t threads;
  const struct LudicExtern *externs;
  size_t extern_count;
} LudicOptions;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// As `spawn Model { parts }`. `model` is a model, a prefab or NULL.
struct LudicError *ludic_sim_spawn(struct LudicSim *sim,
                                   const char *model,
                                   const struct LudicPart *parts,
                                   size_t part_count,
                                   int32_t *entity);

struct LudicError *ludic_sim_despawn(struct LudicSim *sim, int32_t entity);

struct LudicError *ludic_sim_attach(struct LudicSim *sim, int32_t entity, struct LudicPart part);

struct LudicError *ludic_sim_detach(struct LudicSim *sim, int32_t entity, const char *property);

bool ludic_sim_is_alive(const struct LudicSim *sim, int32_t entity);

// The entities that have a property, by ascending slot. The array lasts until this is called again.
struct LudicError *ludic_sim_entities_with(struct LudicSim *sim,
                                           const char *property,
                                           const int32_t **entities,
                                           size_t *count);

// As `emit`: the listeners run at once. Fields left out take their defaults. `vetoed` may be NULL.
struct LudicError *ludic_sim_send(struct LudicSim *sim,
                                  const char *event,
                                  const struct LudicNamed *fields,
                                  size_t field_count,
                                  bool *vetoed);

// The error as `x` would print it. It lasts as long as the error.
const char *ludic_error_message(const struct LudicError *error);

enum LudicErrorKind ludic_error_kind(const struct LudicError *error);

void ludic_error_free(struct LudicError *_error);

struct LudicError *ludic_sim_field(struct LudicSim *sim,
                                   const char *property,
                                   const char *name,
                                   struct LudicField *field);

// `index` picks an element of an inline array, and is 0 for any other field.
struct LudicError *ludic_sim_get(struct LudicSim *sim,
                                 int32_t entity,
                                 struct LudicField field,
                                 size_t index,
                                 struct LudicValue *value);

struct LudicError *ludic_sim_set(struct LudicSim *sim,
                                 int32_t entity,
                                 struct LudicField field,
                                 size_t index,
                                 struct LudicValue value);

// Nothing is copied. The rows stay readable until the sim is freed or reloaded, and change as it steps.
struct LudicError *ludic_sim_column(struct LudicSim *sim, struct LudicField field, struct LudicColumn *column);

// Writes a field of every entity that has it, from the host's own copy of a whole column.
struct LudicError *ludic_sim_write_column(struct LudicSim *sim,
                                          struct LudicField field,
                                          const void *rows,
                                          size_t bytes);

// One of the game's own top-level variables.
struct LudicError *ludic_sim_global(struct LudicSim *sim, const char *name, struct LudicValue *value);

struct LudicError *ludic_sim_set_global(struct LudicSim *sim, const char *name, struct LudicValue value);

// Takes the oldest output. A restore drops those of later frames.
struct LudicError *ludic_sim_next_output(struct LudicSim *sim, struct LudicOutput *output);

// What the last frame drew.
struct LudicError *ludic_sim_draw_list(struct LudicSim *sim, const struct LudicDraw **draws, size_t *count);

// Compiles a game from its main file. `events` names those that `ludic_sim_next_output` should hand over.
struct LudicError *ludic_program_load(const char *path,
                                      const char *const *events,
                                      size_t event_count,
                                      struct LudicProgram **program);

// Compiles a game of one file, which may import the standard packages. Messages call it `name`.
struct LudicError *ludic_program_from_source(const char *name,
                                             const char *source,
                                             const char *const *events,
                                             size_t event_count,
                                             struct LudicProgram **program);

// Optimises, now, all the code that a frame could call. Otherwise another thread does that as the game runs.
struct LudicError *ludic_program_warm_up(const struct LudicProgram *program);

void ludic_program_free(struct LudicProgram *_program);

// `options` may be NULL.
struct LudicError *ludic_sim_new(const struct LudicProgram *program,
                                 const struct LudicOptions *options,
                                 struct LudicSim **sim);

void ludic_sim_free(struct LudicSim *_sim);

// Runs the initialisers, `@OnLoad` and phase `Start`.
struct LudicError *ludic_sim_start(struct LudicSim *sim);

// Runs one frame.
struct LudicError *ludic_sim_step(struct LudicSim *sim);

// Runs the `@OnQuit` handlers.
struct LudicError *ludic_sim_finish(struct LudicSim *sim);

// The number of the frame that runs next.
int32_t ludic_sim_frame(const struct LudicSim *sim);

bool ludic_sim_has_quit(const struct LudicSim *sim);

// `key` is one of the game's `Key.*` numbers; a letter is its lower-case character.
void ludic_sim_set_key(struct LudicSim *sim, size_t player, int32_t key, bool down);

// In world pixels.
void ludic_sim_set_pointer(struct LudicSim *sim, size_t player, int32_t x, int32_t y);

// A hash of the whole world, the same on every machine.
struct LudicError *ludic_sim_checksum(struct LudicSim *sim, int64_t *checksum);

// An empty snapshot. Taking one again reuses its memory.
struct LudicSnapshot *ludic_snapshot_new(void);

void ludic_snapshot_free(struct LudicSnapshot *_snapshot);

struct LudicError *ludic_sim_snapshot(struct LudicSim *sim, struct LudicSnapshot *into);

// Goes back, or forward, to a snapshot of the same program.
struct LudicError *ludic_sim_restore(struct LudicSim *sim, const struct LudicSnapshot *from);

// The bytes of a save file.
struct LudicError *ludic_sim_save(struct LudicSim *sim, const uint8_t **bytes, size_t *size);

// Replaces the world with a saved one; a new sim needs no `ludic_sim_start` after it. When `dropped` is NULL, a save
// that changed source cannot hold whole is refused. Otherwise it gets what was dropped, a line each.
struct LudicError *ludic_sim_load(struct LudicSim *sim, const uint8_t *bytes, size_t size, const char **dropped);

// Carries the world over to changed source. `dropped` may be NULL, or gets what was dropped, a line each.
struct LudicError *ludic_sim_reload(struct LudicSim *sim, const struct LudicProgram *program, const char **dropped);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus
