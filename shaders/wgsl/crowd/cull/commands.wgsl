// Ends a phase of culling: its counts become the arguments of the dispatches and the draws that follow.

override PHASE: u32 = EARLY;

// The arguments of one indirect call. The CPU fills in all that `finish` does not.
struct Command {
    words: array<u32, 5>,
    kind: u32,
    level: u32,
    // The agents in a workgroup of a pose kernel, or the threads in one of `skin` or `splat`.
    group_size: u32,
}

const BY_AGENT_COMMAND: u32 = 0u;
const SKIN_COMMAND: u32 = 1u;
const SEEN_COMMAND: u32 = 2u;
const CASTING_COMMAND: u32 = 3u;
const IMPOSTOR_COMMAND: u32 = 4u;
const BY_JOINT_COMMAND: u32 = 5u;
const FAR_COMMAND: u32 = 6u;
const LATE_SEEN_COMMAND: u32 = 7u;
const REDRAWN_COMMAND: u32 = 8u;
const FAR_CASTING_COMMAND: u32 = 9u;

@group(0) @binding(3) var<storage, read_write> jobs: array<vec2<u32>>;
@group(0) @binding(4) var<storage, read_write> commands: array<Command>;
// Those of all chunks. The early meshes were shaded without them, and are drawn again if there is one.
@group(0) @binding(5) var<storage, read_write> late_shadows: atomic<u32>;

fn set_dispatch(command: u32, items: u32) {
    let group_size = max(commands[command].group_size, 1u);
    let grid = grid_size((items + group_size - 1u) / group_size);
    commands[command].words[0] = grid.x;
    commands[command].words[1] = grid.y;
    commands[command].words[2] = grid.z;
}

// It runs for every chunk before any `finish` of the late phase.
@compute @workgroup_size(MAX_LEVELS)
fn note_late_shadows(@builtin(local_invocation_index) level: u32) {
    atomicAdd(&late_shadows, atomicLoad(&work.phases[LATE].tally.casting[level]));
}

// One workgroup.
@compute @workgroup_size(CULL_THREADS)
fn finish(@builtin(local_invocation_index) thread: u32) {
    if thread < MAX_LEVELS {
        let by_joint = atomicLoad(&work.phases[PHASE].posed_by_joint[thread]);
        let by_agent = atomicAdd(&work.phases[PHASE].tally.posed[thread], by_joint);
        jobs[thread] = vec2(by_agent, atomicLoad(&work.phases[PHASE].tally.skinned[thread]));
        jobs[BY_JOINT_HEADER + thread] = vec2(by_joint, 0u);
    } else if thread == FAR_HEADER {
        jobs[FAR_HEADER].x = atomicLoad(&work.phases[PHASE].tally.far);
        atomicMax(&work.free_count, 0);
    }
    storageBarrier();
    for (var index = thread; index < arrayLength(&commands); index += CULL_THREADS) {
        let level = commands[index].level;
        switch commands[index].kind {
            case SEEN_COMMAND: {
                commands[index].words[1] = atomicLoad(&work.phases[EARLY].tally.seen[level]);
            }
            case LATE_SEEN_COMMAND: {
                commands[index].words[1] = atomicLoad(&work.phases[LATE].tally.seen[level]);
            }
            case REDRAWN_COMMAND: {
                commands[index].words[1] = select(0u, atomicLoad(&work.phases[EARLY].tally.seen[level]), atomicLoad(&late_shadows) > 0u);
            }
            case CASTING_COMMAND: {
                commands[index].words[1] = atomicLoad(&work.phases[PHASE].tally.casting[level]);
            }
            case IMPOSTOR_COMMAND: {
                commands[index].words[0] = 6u * atomicLoad(&work.phases[PHASE].tally.impostors);
            }
            case FAR_CASTING_COMMAND: {
                commands[index].words[0] = 6u * jobs[FAR_HEADER].x;
            }
            case BY_AGENT_COMMAND: {
                set_dispatch(index, jobs[level].x);
            }
            case BY_JOINT_COMMAND: {
                set_dispatch(index, jobs[BY_JOINT_HEADER + level].x);
            }
            case SKIN_COMMAND: {
                let batches = (jobs[level].y + SKIN_AGENTS - 1u) / SKIN_AGENTS;
                set_dispatch(index, batches * rules.levels[level].blocks * 8u);
            }
            case FAR_COMMAND: {
                set_dispatch(index, jobs[FAR_HEADER].x);
            }
            default: {}
        }
    }
}
