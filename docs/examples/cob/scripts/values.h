#define HEALTH 4
#define SHATTER 1
#define FALL 4
