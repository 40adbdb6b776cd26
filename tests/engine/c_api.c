// Calls every function of the C API, rightly and wrongly. It is compiled both as C and as C++.
#undef NDEBUG
#include <assert.h>
#include <string.h>

#include "spvd.h"

static bool error_has(const char *text) { return spvd_last_error() && strstr(spvd_last_error(), text); }

static void compiles_from_memory(const SpvdClient *client) {
  const char good[] = "define spir_kernel void @k() {\n  ret void\n}\n";
  SpvdEvent *event = spvd_compile(client, "k.ll", good, strlen(good), NULL, SPVD_STRIP);
  assert(event && !spvd_last_error() && event->kind == SPVD_EVENT_KIND_BUILT && !event->next);
  assert(event->word_count > 5 && event->words[0] == 0x07230203);
  assert(event->entry_point_count == 1 && !strcmp(event->entry_points[0].name, "k") && !event->entry_points[0].stage);
  spvd_event_free(event);

  const char bad[] = "define i32 @f() {\n  ret i32 %missing\n}\n";
  event = spvd_compile(client, "k.ll", bad, strlen(bad), NULL, 0);
  assert(event && event->kind == SPVD_EVENT_KIND_FAILED && !event->words && strstr(event->message, "%missing"));
  assert(event->diagnostic_count == 1 && event->diagnostics[0].line == 2 && !strcmp(event->diagnostics[0].file, "k.ll"));
  spvd_event_free(event);

  assert(!spvd_compile(client, "k.ll", good, strlen(good), "vulkan9", 0) && error_has("vulkan9"));
  assert(!spvd_compile(client, "k.ll", good, strlen(good), NULL, 1u << 31) && error_has("0x80000000"));
  assert(!spvd_compile(client, "\xff", good, strlen(good), NULL, 0) && error_has("`name` is not UTF-8"));
  assert(!spvd_compile(client, "k.ll", NULL, 1, NULL, 0) && error_has("`ir` must not be NULL"));
}

static void check_tonemap(const SpvdEvent *event) {
  assert(event && event->kind == SPVD_EVENT_KIND_BUILT && !strcmp(event->name, "tonemap"));
  assert(event->entry_points[0].stage == 0x20 && event->entry_points[0].workgroup_size[0] == 64);
  assert(event->binding_count == 1 && event->bindings[0].descriptor_type == 7 && event->bindings[0].count == 1);
  assert(!strcmp(event->bindings[0].name, "colours") && event->push_constant_size == 8);
  assert(strstr(event->reflection_json, "\"storage_buffer\""));
}

int main(void) {
  assert(!spvd_connect(NULL, "./no such program") && error_has("no such program"));
  SpvdClient *client = spvd_connect(NULL, NULL);
  assert(client && !spvd_last_error());
  assert(!spvd_poll(client) && !spvd_last_error());
  assert(!spvd_poll(NULL) && error_has("`client` must not be NULL"));
  assert(!spvd_watch(client, NULL) && error_has("`project` must not be NULL"));
  compiles_from_memory(client);

  const char *inputs[] = {"shaders/tonemap.hlsl"};
  SpvdProject project = {inputs, 1, "tonemap.spv", "spvd.toml", "vulkan1.2", SPVD_VALIDATE};
  SpvdEvent *built = spvd_build(client, &project);
  assert(built && built->next && built->next->kind == SPVD_EVENT_KIND_READY && !built->next->next);

  assert(spvd_watch(client, &project));
  SpvdEvent *watched = spvd_wait(client, 120000);
  assert(spvd_unwatch(client, &project));
  assert(!spvd_unwatch(client, &project) && error_has("does not watch"));
  assert(spvd_stop(client));
  spvd_disconnect(client);

  // Events outlive their client.
  check_tonemap(built);
  check_tonemap(watched);
  spvd_event_free(built);
  spvd_event_free(watched);
  spvd_event_free(NULL);
  spvd_disconnect(NULL);
  return 0;
}
