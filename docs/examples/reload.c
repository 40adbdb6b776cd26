// Hot reload from C: watches the nearest spvd.toml, and reports each module as an engine would receive it.
#include <stdio.h>

#include "spvd.h"

int main(void) {
  SpvdProject project = {0};
  SpvdClient *client = spvd_connect(NULL, NULL);
  if (!client || !spvd_watch(client, &project)) {
    fprintf(stderr, "%s\n", spvd_last_error());
    spvd_disconnect(client);
    return 1;
  }
  // A frame loop would call spvd_poll, which never waits. This ends after ten minutes with no edit.
  for (SpvdEvent *event; (event = spvd_wait(client, 600000)); spvd_event_free(event)) {
    if (event->kind == SPVD_EVENT_KIND_BUILT && event->changed)
      printf("%s: generation %llu, %zu words, %zu bindings\n", event->name, (unsigned long long)event->generation,
             event->word_count, event->binding_count);
    else if (event->kind == SPVD_EVENT_KIND_FAILED)
      printf("%s: failed at line %u\n", event->name, event->diagnostics[0].line);
    fflush(stdout);
  }
  spvd_disconnect(client);
  return 0;
}
