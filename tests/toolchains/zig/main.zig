const std = @import("std");

test "memory" {
    const text = try std.fmt.allocPrint(std.testing.allocator, "{d}", .{6 * 7});
    defer std.testing.allocator.free(text);
    try std.testing.expectEqualStrings("42", text);
}

test "files" {
    var folder = std.testing.tmpDir(.{});
    defer folder.cleanup();
    try folder.dir.writeFile(.{ .sub_path = "a", .data = "abc" });
    try std.testing.expectEqual(3, (try folder.dir.statFile("a")).size);
}
