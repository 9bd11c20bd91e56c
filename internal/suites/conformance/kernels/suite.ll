target triple = "nvptx64-nvidia-cuda"
target datalayout = "e-p:64:64:64-i1:8:8-i8:8:8-i16:16:16-i32:32:32-i64:64:64-i128:128:128-f32:32:32-f64:64:64-v16:16:16-v32:32:32-v64:64:64-v128:128:128-n16:32:64"

%line = type { i8, float, i64 }

define internal i32 @index_x() {
  %block = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %size = call i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %first = mul i32 %block, %size
  %index = add i32 %first, %thread
  ret i32 %index
}

define internal i32 @index_y() {
  %block = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.y()
  %size = call i32 @llvm.nvvm.read.ptx.sreg.ntid.y()
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.y()
  %first = mul i32 %block, %size
  %index = add i32 %first, %thread
  ret i32 %index
}

define internal i32 @index_z() {
  %block = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.z()
  %size = call i32 @llvm.nvvm.read.ptx.sreg.ntid.z()
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.z()
  %first = mul i32 %block, %size
  %index = add i32 %first, %thread
  ret i32 %index
}

define void @fill(i32 %k, i32* %out) {
  %i = call i32 @index_x()
  %to = getelementptr i32, i32* %out, i32 %i
  %value = add i32 %k, %i
  store i32 %value, i32* %to
  ret void
}

define void @update(i32 %k, i32* %in, i32* %x) {
  %i = call i32 @index_x()
  %from = getelementptr i32, i32* %in, i32 %i
  %to = getelementptr i32, i32* %x, i32 %i
  %added = load i32, i32* %from
  %old = load i32, i32* %to
  %tripled = mul i32 %old, 3
  %sum = add i32 %tripled, %added
  %value = add i32 %sum, %k
  store i32 %value, i32* %to
  ret void
}

define void @accumulate(i32* %in, i32* %spare, i32* %sum) {
  %i = call i32 @index_x()
  %from = getelementptr i32, i32* %in, i32 %i
  %via = getelementptr i32, i32* %spare, i32 %i
  %to = getelementptr i32, i32* %sum, i32 %i
  %given = load i32, i32* %from
  store volatile i32 %given, i32* %via
  %kept = load volatile i32, i32* %via
  %old = load i32, i32* %to
  %new = add i32 %old, %kept
  store i32 %new, i32* %to
  ret void
}

define void @combine(i32* %a, i32* %b, i32* %out) {
  %i = call i32 @index_x()
  %ap = getelementptr i32, i32* %a, i32 %i
  %bp = getelementptr i32, i32* %b, i32 %i
  %to = getelementptr i32, i32* %out, i32 %i
  %ai = load i32, i32* %ap
  %bi = load i32, i32* %bp
  %scaled = mul i32 %ai, 5
  %value = add i32 %scaled, %bi
  store i32 %value, i32* %to
  ret void
}

define void @visit(i32* %points, i32 %width, i32 %height, i32 %depth) {
  %x = call i32 @index_x()
  %y = call i32 @index_y()
  %z = call i32 @index_z()
  %inx = icmp ult i32 %x, %width
  %iny = icmp ult i32 %y, %height
  %inz = icmp ult i32 %z, %depth
  %inxy = and i1 %inx, %iny
  %inside = and i1 %inxy, %inz
  br i1 %inside, label %work, label %done
work:
  %plane = mul i32 %z, %height
  %row = add i32 %plane, %y
  %start = mul i32 %row, %width
  %i = add i32 %start, %x
  %to = getelementptr i32, i32* %points, i32 %i
  %xs = shl i32 %x, 2
  %ys = shl i32 %y, 12
  %zs = shl i32 %z, 22
  %xy = or i32 %xs, %ys
  %xyz = or i32 %xy, %zs
  %stamp = add i32 %xyz, 1
  %old = load i32, i32* %to
  %value = add i32 %old, %stamp
  store i32 %value, i32* %to
  br label %done
done:
  ret void
}

define void @affine(%line* byval %l, float* %x) {
  %i = call i32 @index_x()
  %signp = getelementptr %line, %line* %l, i32 0, i32 0
  %slopep = getelementptr %line, %line* %l, i32 0, i32 1
  %offsetp = getelementptr %line, %line* %l, i32 0, i32 2
  %sign = load i8, i8* %signp
  %slope = load float, float* %slopep
  %offset = load i64, i64* %offsetp
  %wide = sext i8 %sign to i64
  %signed = mul i64 %wide, %offset
  %shift = sitofp i64 %signed to float
  %to = getelementptr float, float* %x, i32 %i
  %old = load float, float* %to
  %scaled = fmul float %old, %slope
  %value = fadd float %scaled, %shift
  store float %value, float* %to
  ret void
}

declare i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
declare i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()
declare i32 @llvm.nvvm.read.ptx.sreg.ctaid.y()
declare i32 @llvm.nvvm.read.ptx.sreg.ntid.y()
declare i32 @llvm.nvvm.read.ptx.sreg.tid.y()
declare i32 @llvm.nvvm.read.ptx.sreg.ctaid.z()
declare i32 @llvm.nvvm.read.ptx.sreg.ntid.z()
declare i32 @llvm.nvvm.read.ptx.sreg.tid.z()

!nvvm.annotations = !{!0, !1, !2, !3, !4, !6}
!0 = !{void (i32, i32*)* @fill, !"kernel", i32 1}
!1 = !{void (i32, i32*, i32*)* @update, !"kernel", i32 1}
!2 = !{void (i32*, i32*, i32*)* @combine, !"kernel", i32 1}
!3 = !{void (i32*, i32, i32, i32)* @visit, !"kernel", i32 1}
!4 = !{void (%line*, float*)* @affine, !"kernel", i32 1}
!6 = !{void (i32*, i32*, i32*)* @accumulate, !"kernel", i32 1}
!nvvmir.version = !{!5}
!5 = !{i32 2, i32 0}
