// A pool's jobs are an array of pairs: a header, each level's agents to pose, then each level's to skin.
//
// The header has two entries for each level. The first says how many agents `pose_by_agent` takes and how
// many are skinned. The second says how many `pose_by_joint` takes. Those come from the end of the level's list.
// One more entry says how many far agents there are.
const FAR_HEADER: u32 = 7u;
const BY_JOINT_HEADER: u32 = 8u;
const JOB_HEADER: u32 = 16u;
