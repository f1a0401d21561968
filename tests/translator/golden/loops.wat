;; passes: simplify loops
;; A guard, a copy without checks that is rolled up again, and the original for when the guard fails.
(memory 1)
(func $f (param $p i32) (param $end i32)
  (loop
    (i32.store8 (local.get $p) (i32.const 7))
    (i32.store8 offset=1 (local.get $p) (i32.const 7))
    (br_if 0 (i32.ne (local.tee $p (i32.add (local.get $p) (i32.const 2))) (local.get $end)))))
;; A loop over vectors gets a copy that runs two iterations at once, unless its streams are too close.
(func $vectors (param $to i32) (param $vectorsrom i32) (param $end i32)
  (loop $next
    (v128.store (local.get $to) (i32x4.neg (v128.load (local.get $vectorsrom))))
    (local.set $vectorsrom (i32.add (local.get $vectorsrom) (i32.const 16)))
    (local.set $to (i32.add (local.get $to) (i32.const 16)))
    (br_if $next (i32.ne (local.get $to) (local.get $end)))))

(; expected
loads lifted out of loops: 0
loops rerolled: 1
loops versioned: 2
vector loops paired: 1

f0 f
  %0:i32 = get v1
  %1:i32 = get v0
  %2:i32 = const 2
  %3:i32 = i32.add %1 %2
  %4:i32 = i32.sub %0 %3
  %5:i64 = i64.extend_i32_u %4
  %6:i64 = const 2
  %7:i64 = i64.rem_u %5 %6
  %8:i32 = i64.eqz %7
  %9:i32 = i32.eqz %8
  br_if L2 %9
  %11:i64 = i64.div_u %5 %6
  %12:i64 = const 18446744073709551613
  %13:i64 = i64.add %11 %12
  %14:i64 = const 4294967291
  %15:i32 = i64.le_u %13 %14
  %16:i32 = i32.eqz %15
  br_if L2 %16
  %18:i64 = i64.extend_i32_u %1
  %19:i64 = const 2
  %20:i64 = i64.mul %11 %19
  %21:i64 = i64.add %18 %20
  %22:i64 = const 2
  %23:i64 = i64.add %21 %22
  %24:i64 = memory.bytes m0
  %25:i32 = i64.le_u %23 %24
  %26:i32 = i32.eqz %25
  br_if L2 %26
  %28:i64 = const 1
  %29:i64 = i64.add %11 %28
  %30:i64 = const 2
  %31:i64 = i64.mul %29 %30
  %32:i32 = const 7
  %33:i64 = const 0
  set v2 %33
  loop L4 bounded
    %36:i64 = get v2
    %37:i64 = const 1
    %38:i64 = i64.mul %36 %37
    %39:i64 = i64.add %18 %38
    store8 safe m0+0 %39 %32  ; loop guard
    %41:i64 = const 1
    %42:i64 = i64.add %36 %41
    set v2 %42
    %44:i32 = i64.ne %42 %31
    br_if L4 %44
  end_loop L4
  br L3
  label L2
  loop L0
    %50:i32 = get v0
    %51:i32 = const 7
    store8 checked m0+0 %50 %51
    %53:i32 = const 7
    store8 checked m0+1 %50 %53
    %55:i32 = const 2
    %56:i32 = i32.add %50 %55
    set v0 %56
    %58:i32 = i32.ne %56 %0
    br_if L0 %58
  end_loop L0
  label L3
  return

f1 vectors
  %0:i32 = get v2
  %1:i32 = has_v256
  %2:i32 = i32.eqz %1
  br_if L4 %2
  %4:i32 = get v0
  %5:i32 = const 16
  %6:i32 = i32.add %4 %5
  %7:i32 = i32.sub %0 %6
  %8:i64 = i64.extend_i32_u %7
  %9:i64 = const 16
  %10:i64 = i64.rem_u %8 %9
  %11:i32 = i64.eqz %10
  %12:i32 = i32.eqz %11
  br_if L2 %12
  %14:i64 = i64.div_u %8 %9
  %15:i64 = const 1
  %16:i64 = i64.add %14 %15
  %17:i64 = const 2
  %18:i64 = i64.div_u %16 %17
  %19:i64 = const 18446744073709551615
  %20:i64 = i64.add %18 %19
  %21:i64 = const 18446744073709551615
  %22:i64 = i64.add %20 %21
  %23:i64 = const 2147483643
  %24:i32 = i64.le_u %22 %23
  %25:i32 = i32.eqz %24
  br_if L2 %25
  %27:i64 = i64.extend_i32_u %4
  %28:i64 = const 32
  %29:i64 = i64.mul %20 %28
  %30:i64 = i64.add %27 %29
  %31:i64 = const 16
  %32:i64 = i64.add %30 %31
  %33:i64 = const 16
  %34:i64 = i64.add %32 %33
  %35:i64 = memory.bytes m0
  %36:i32 = i64.le_u %34 %35
  %37:i32 = i32.eqz %36
  br_if L2 %37
  %39:i32 = get v1
  %40:i64 = i64.extend_i32_u %39
  %41:i64 = const 32
  %42:i64 = i64.mul %20 %41
  %43:i64 = i64.add %40 %42
  %44:i64 = const 16
  %45:i64 = i64.add %43 %44
  %46:i64 = const 16
  %47:i64 = i64.add %45 %46
  %48:i64 = memory.bytes m0
  %49:i32 = i64.le_u %47 %48
  %50:i32 = i32.eqz %49
  br_if L2 %50
  %52:i64 = i64.sub %27 %40
  %53:i64 = const 18446744073709551615
  %54:i64 = i64.add %52 %53
  %55:i64 = const 30
  %56:i32 = i64.gt_u %54 %55
  %57:i32 = i32.eqz %56
  br_if L2 %57
  %59:i64 = const 1
  %60:i64 = i64.add %20 %59
  %61:i64 = const 0
  set v3 %61
  loop L5 bounded
    %64:i64 = get v3
    %65:i64 = const 32
    %66:i64 = i64.mul %64 %65
    %67:i64 = i64.add %40 %66
    %68:v256 = load256 safe m0+0 %67  ; loop guard
    %69:v256 = i32x4.neg %68
    %70:i64 = const 32
    %71:i64 = i64.mul %64 %70
    %72:i64 = i64.add %27 %71
    store256 safe m0+0 %72 %69  ; loop guard
    %74:i64 = const 1
    %75:i64 = i64.add %64 %74
    set v3 %75
    %77:i32 = i64.ne %75 %60
    br_if L5 %77
  end_loop L5
  %80:i64 = const 1
  %81:i64 = i64.add %20 %80
  %82:i64 = const 32
  %83:i64 = i64.mul %81 %82
  %84:i32 = i32.wrap_i64 %83
  %85:i32 = get v0
  %86:i32 = i32.add %85 %84
  set v0 %86
  %88:i64 = const 32
  %89:i64 = i64.mul %81 %88
  %90:i32 = i32.wrap_i64 %89
  %91:i32 = get v1
  %92:i32 = i32.add %91 %90
  set v1 %92
  %94:i64 = const 1
  %95:i64 = i64.add %14 %94
  %96:i64 = const 2
  %97:i64 = i64.rem_u %95 %96
  %98:i32 = i32.wrap_i64 %97
  br_if L2 %98
  br L3
  label L4
  %102:i32 = get v0
  %103:i32 = const 16
  %104:i32 = i32.add %102 %103
  %105:i32 = i32.sub %0 %104
  %106:i64 = i64.extend_i32_u %105
  %107:i64 = const 16
  %108:i64 = i64.rem_u %106 %107
  %109:i32 = i64.eqz %108
  %110:i32 = i32.eqz %109
  br_if L2 %110
  %112:i64 = i64.div_u %106 %107
  %113:i64 = const 18446744073709551613
  %114:i64 = i64.add %112 %113
  %115:i64 = const 4294967291
  %116:i32 = i64.le_u %114 %115
  %117:i32 = i32.eqz %116
  br_if L2 %117
  %119:i64 = i64.extend_i32_u %102
  %120:i64 = const 16
  %121:i64 = i64.mul %112 %120
  %122:i64 = i64.add %119 %121
  %123:i64 = const 16
  %124:i64 = i64.add %122 %123
  %125:i64 = memory.bytes m0
  %126:i32 = i64.le_u %124 %125
  %127:i32 = i32.eqz %126
  br_if L2 %127
  %129:i32 = get v1
  %130:i64 = i64.extend_i32_u %129
  %131:i64 = const 16
  %132:i64 = i64.mul %112 %131
  %133:i64 = i64.add %130 %132
  %134:i64 = const 16
  %135:i64 = i64.add %133 %134
  %136:i64 = memory.bytes m0
  %137:i32 = i64.le_u %135 %136
  %138:i32 = i32.eqz %137
  br_if L2 %138
  %140:i64 = const 0
  set v4 %140
  loop L6 bounded
    %143:i64 = get v4
    %144:i32 = get v0
    %145:i32 = get v1
    %146:i64 = const 16
    %147:i64 = i64.mul %143 %146
    %148:i64 = i64.add %130 %147
    %149:v128 = load128 safe m0+0 %148  ; loop guard
    %150:v128 = i32x4.neg %149
    %151:i64 = const 16
    %152:i64 = i64.mul %143 %151
    %153:i64 = i64.add %119 %152
    store128 safe m0+0 %153 %150  ; loop guard
    %155:i32 = const 16
    %156:i32 = i32.add %145 %155
    set v1 %156
    %158:i32 = const 16
    %159:i32 = i32.add %144 %158
    set v0 %159
    %161:i64 = const 1
    %162:i64 = i64.add %143 %161
    set v4 %162
    %164:i32 = i64.ne %143 %112
    br_if L6 %164
  end_loop L6
  br L3
  label L2
  loop L0
    %170:i32 = get v0
    %171:i32 = get v1
    %172:v128 = load128 checked m0+0 %171
    %173:v128 = i32x4.neg %172
    store128 checked m0+0 %170 %173
    %175:i32 = const 16
    %176:i32 = i32.add %171 %175
    set v1 %176
    %178:i32 = const 16
    %179:i32 = i32.add %170 %178
    set v0 %179
    %181:i32 = i32.ne %179 %0
    br_if L0 %181
  end_loop L0
  label L3
  return
;)
