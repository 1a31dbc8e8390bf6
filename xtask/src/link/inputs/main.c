#include <stdio.h>

int from_c = 7;
int twice(int value) { return 2 * value; }

extern int shared;
int calls(void), reads(void), counts(void), picks(void), shares(void);

int main(void) {
    counts();
    shares();
    printf("calls %d, reads %d, counts %d, picks %d, shares %d\n", calls(), reads(), counts(), picks(), shared);
}
