// Carries out commands. They are sorted by resident, and one thread takes all those of a resident in order.

const WRITE: u32 = 0u;
const TRIGGER: u32 = 1u;
const ENTER: u32 = 2u;
const WRITE_GOAL: u32 = 3u;

// resident/command.rs explains it.
struct Command {
    slot_plus_one: u32,
    action: u32,
    words: array<u32, 4>,
}

// Zeroed commands may follow the last.
@group(0) @binding(3) var<storage, read> commands: array<Command>;
@group(0) @binding(4) var<storage, read_write> goals: array<vec4<u32>>;

fn carry_out(command: Command) {
    let words = vec4(command.words[0], command.words[1], command.words[2], command.words[3]);
    let operand = command.action / 4u;
    switch command.action % 4u {
        case WRITE: {
            let chosen = (vec4(operand) & vec4(1u, 2u, 4u, 8u)) != vec4(0u);
            store(operand / 16u, select(load(operand / 16u), words, chosen));
        }
        case TRIGGER: {
            store(ANIMATOR_PLANE, load(ANIMATOR_PLANE) | words);
        }
        case ENTER: {
            enter(region_of(load(LINKS_PLANE).w, operand), words.x, bitcast<f32>(words.y), words.z, words.w != 0u);
        }
        case WRITE_GOAL, default: {
            goals[operand] = words;
        }
    }
}

@compute @workgroup_size(RESIDENT_THREADS)
fn apply(@builtin(workgroup_id) group: vec3<u32>, @builtin(num_workgroups) grid: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let first = thread_index(group, grid, thread);
    let count = arrayLength(&commands);
    if first >= count {
        return;
    }
    let owner = commands[first].slot_plus_one;
    if owner == 0u || (first > 0u && commands[first - 1u].slot_plus_one == owner) {
        return;
    }
    resident = owner - 1u - block.first;
    for (var index = first; index < count; index++) {
        if commands[index].slot_plus_one != owner {
            break;
        }
        carry_out(commands[index]);
    }
}
