/* What each key does in `top`. */
#pragma once

#include "top/screen.h"

/* Takes a code from getch(). Returns false if the user quits. */
bool keys_apply(int key, struct screen *screen, struct ranking *ranking);
