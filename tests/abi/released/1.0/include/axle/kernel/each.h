/* Private to axle/kernel.h: AXLE_EACH_(macro, name, (a), (b), ...) is macro(a) macro(b) ... */
#ifndef AXLE_KERNEL_EACH_H
#define AXLE_KERNEL_EACH_H

#define AXLE_FIRST_(first, ...) first
#define AXLE_EACH_(macro, ...) AXLE_EACH_OF_(AXLE_COUNT_(__VA_ARGS__), macro, __VA_ARGS__)
#define AXLE_EACH_OF_(count, ...) AXLE_EACH_PASTE_(count, __VA_ARGS__)
#define AXLE_EACH_PASTE_(count, ...) AXLE_EACH_##count##_(__VA_ARGS__)

#define AXLE_COUNT_(...)                                                                        \
    AXLE_PICK_(__VA_ARGS__, 32, 31, 30, 29, 28, 27, 26, 25, 24, 23, 22, 21, 20, 19, 18, 17, 16, \
               15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0, ~)
#define AXLE_PICK_(name, p1, p2, p3, p4, p5, p6, p7, p8, p9, p10, p11, p12, p13, p14, p15, p16,    \
                   p17, p18, p19, p20, p21, p22, p23, p24, p25, p26, p27, p28, p29, p30, p31, p32, \
                   count, ...)                                                                     \
    count

#define AXLE_EACH_0_(m, name)
#define AXLE_EACH_1_(m, name, p) m p
#define AXLE_EACH_2_(m, name, p, ...) m p AXLE_EACH_1_(m, name, __VA_ARGS__)
#define AXLE_EACH_3_(m, name, p, ...) m p AXLE_EACH_2_(m, name, __VA_ARGS__)
#define AXLE_EACH_4_(m, name, p, ...) m p AXLE_EACH_3_(m, name, __VA_ARGS__)
#define AXLE_EACH_5_(m, name, p, ...) m p AXLE_EACH_4_(m, name, __VA_ARGS__)
#define AXLE_EACH_6_(m, name, p, ...) m p AXLE_EACH_5_(m, name, __VA_ARGS__)
#define AXLE_EACH_7_(m, name, p, ...) m p AXLE_EACH_6_(m, name, __VA_ARGS__)
#define AXLE_EACH_8_(m, name, p, ...) m p AXLE_EACH_7_(m, name, __VA_ARGS__)
#define AXLE_EACH_9_(m, name, p, ...) m p AXLE_EACH_8_(m, name, __VA_ARGS__)
#define AXLE_EACH_10_(m, name, p, ...) m p AXLE_EACH_9_(m, name, __VA_ARGS__)
#define AXLE_EACH_11_(m, name, p, ...) m p AXLE_EACH_10_(m, name, __VA_ARGS__)
#define AXLE_EACH_12_(m, name, p, ...) m p AXLE_EACH_11_(m, name, __VA_ARGS__)
#define AXLE_EACH_13_(m, name, p, ...) m p AXLE_EACH_12_(m, name, __VA_ARGS__)
#define AXLE_EACH_14_(m, name, p, ...) m p AXLE_EACH_13_(m, name, __VA_ARGS__)
#define AXLE_EACH_15_(m, name, p, ...) m p AXLE_EACH_14_(m, name, __VA_ARGS__)
#define AXLE_EACH_16_(m, name, p, ...) m p AXLE_EACH_15_(m, name, __VA_ARGS__)
#define AXLE_EACH_17_(m, name, p, ...) m p AXLE_EACH_16_(m, name, __VA_ARGS__)
#define AXLE_EACH_18_(m, name, p, ...) m p AXLE_EACH_17_(m, name, __VA_ARGS__)
#define AXLE_EACH_19_(m, name, p, ...) m p AXLE_EACH_18_(m, name, __VA_ARGS__)
#define AXLE_EACH_20_(m, name, p, ...) m p AXLE_EACH_19_(m, name, __VA_ARGS__)
#define AXLE_EACH_21_(m, name, p, ...) m p AXLE_EACH_20_(m, name, __VA_ARGS__)
#define AXLE_EACH_22_(m, name, p, ...) m p AXLE_EACH_21_(m, name, __VA_ARGS__)
#define AXLE_EACH_23_(m, name, p, ...) m p AXLE_EACH_22_(m, name, __VA_ARGS__)
#define AXLE_EACH_24_(m, name, p, ...) m p AXLE_EACH_23_(m, name, __VA_ARGS__)
#define AXLE_EACH_25_(m, name, p, ...) m p AXLE_EACH_24_(m, name, __VA_ARGS__)
#define AXLE_EACH_26_(m, name, p, ...) m p AXLE_EACH_25_(m, name, __VA_ARGS__)
#define AXLE_EACH_27_(m, name, p, ...) m p AXLE_EACH_26_(m, name, __VA_ARGS__)
#define AXLE_EACH_28_(m, name, p, ...) m p AXLE_EACH_27_(m, name, __VA_ARGS__)
#define AXLE_EACH_29_(m, name, p, ...) m p AXLE_EACH_28_(m, name, __VA_ARGS__)
#define AXLE_EACH_30_(m, name, p, ...) m p AXLE_EACH_29_(m, name, __VA_ARGS__)
#define AXLE_EACH_31_(m, name, p, ...) m p AXLE_EACH_30_(m, name, __VA_ARGS__)
#define AXLE_EACH_32_(m, name, p, ...) m p AXLE_EACH_31_(m, name, __VA_ARGS__)

#endif
