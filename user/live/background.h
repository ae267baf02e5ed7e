/* Moves the process into the background, while the shell waits to hear whether it started. */
#pragma once

/*
 * Returns 0 in the new process, which carries on. The original waits, and gets 1 once that has
 * called background_ready(), or else ends with its exit status. No thread may be running yet.
 */
int background_begin(void);
/* Lets the original return. From here only files keep the output; notes go to the system log. */
void background_ready(void);
