#include <axle/dlpack.h>
#include <axle/module.h>
#include <dlpack/dlpack.h>

axle_dtype axle_dlpack_dtype(uint32_t type)
{
    static const axle_dtype dtypes[] = {
        [AXLE_TYPE_I8] = {kDLInt, 8, 1},
        [AXLE_TYPE_U8] = {kDLUInt, 8, 1},
        [AXLE_TYPE_I16] = {kDLInt, 16, 1},
        [AXLE_TYPE_U16] = {kDLUInt, 16, 1},
        [AXLE_TYPE_I32] = {kDLInt, 32, 1},
        [AXLE_TYPE_U32] = {kDLUInt, 32, 1},
        [AXLE_TYPE_I64] = {kDLInt, 64, 1},
        [AXLE_TYPE_U64] = {kDLUInt, 64, 1},
        [AXLE_TYPE_F32] = {kDLFloat, 32, 1},
        [AXLE_TYPE_F64] = {kDLFloat, 64, 1},
        [AXLE_TYPE_F16] = {kDLFloat, 16, 1},
        [AXLE_TYPE_BF16] = {kDLBfloat, 16, 1},
        [AXLE_TYPE_BOOL] = {kDLBool, 8, 1},
        [AXLE_TYPE_F8_E4M3FN] = {kDLFloat8_e4m3fn, 8, 1},
        [AXLE_TYPE_F8_E4M3FNUZ] = {kDLFloat8_e4m3fnuz, 8, 1},
        [AXLE_TYPE_F8_E5M2] = {kDLFloat8_e5m2, 8, 1},
        [AXLE_TYPE_F8_E5M2FNUZ] = {kDLFloat8_e5m2fnuz, 8, 1},
    };
    return dtypes[type < sizeof dtypes / sizeof dtypes[0] ? type : AXLE_TYPE_OTHER];
}
