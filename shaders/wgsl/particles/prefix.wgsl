// A prefix sum over one workgroup, which assumes nothing about subgroups.

const SCAN_GROUP: u32 = 256u;
const SCAN_ROW: u32 = 16u;

var<workgroup> scan_cells: array<u32, SCAN_GROUP>;
var<workgroup> scan_rows: array<u32, SCAN_ROW>;

// The sum of the values of the lanes before this one, and of all. Every lane must call it.
fn prefix_sum(lane: u32, value: u32) -> vec2<u32> {
    scan_cells[lane] = value;
    workgroupBarrier();
    if lane < SCAN_ROW {
        var sum = 0u;
        for (var cell = lane * SCAN_ROW; cell < (lane + 1u) * SCAN_ROW; cell++) {
            let own = scan_cells[cell];
            scan_cells[cell] = sum;
            sum += own;
        }
        scan_rows[lane] = sum;
    }
    workgroupBarrier();
    var sums = vec2(scan_cells[lane], 0u);
    for (var row = 0u; row < SCAN_ROW; row++) {
        sums += scan_rows[row] * vec2(u32(row < lane / SCAN_ROW), 1u);
    }
    return sums;
}
