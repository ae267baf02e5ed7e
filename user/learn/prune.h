/* C4.5's pessimistic pruning (Quinlan, 1993, chapter 4): subtree replacement and raising. */
#pragma once

#include "learn/draft.h"

/* `cases` grew the draft. `confidence` is above 0 and at most 0.5; lower prunes more. */
void prune_draft(struct draft *draft, struct cases cases, double confidence, bool raising);
