// Whole solves in one dispatch, with a workgroup for each island. `workgroups/island.rs` lays the
// islands out.
//
// A sweep is a list of *rounds*, with a barrier after each. A round holds blocks of one stage, and
// gives each a *team* of lanes, which share the block's row of an assembled N. Each block is a part
// of its own.
//
// Every lane keeps the island's `Progress`, and changes it only by sums that all lanes have. So all
// take the same way through the loops, as the barriers need.

// The entries of `state` that the workgroup's own memory holds; 0 leaves them in the buffer.
override SHARED_ENTRIES: u32;
// An array may not be empty.
override SHARED_LENGTH: u32 = max(SHARED_ENTRIES, 1u);

var<workgroup> shared_state: array<vec4<real>, SHARED_LENGTH>;

// `links` starts with one of these for each workgroup.
struct Island {
    // Where it starts in each buffer.
    constants: u32,
    links: u32,
    impulses: u32,
    state: u32,
    // The entries of its bodies or impulses in `state`. Jacobi's sweeps and momentum keep a second
    // copy after them.
    entries: u32,
    blocks: u32,
    rounds: u32,
    team: u32,
}
const WORDS_PER_ISLAND = 8u;
// An island's links start with a record for each block, in the order of a sweep. The first block
// of each round follows, and then the number of blocks.
const WORDS_PER_BLOCK = 4u;

var<private> island: Island;

fn state_at(entry: u32) -> vec4<real> {
    if SHARED_ENTRIES > 0 {
        return shared_state[entry];
    }
    return state[island.state + entry];
}

fn set_state(entry: u32, value: vec4<real>) {
    if SHARED_ENTRIES > 0 {
        shared_state[entry] = value;
    } else {
        state[island.state + entry] = value;
    }
}

// The blocks of a round share no body, so no part is deferred.
fn defer(item: u32, side: u32, momentum: Twist) {}

// Lets every lane see what the others did to the state.
fn share_state() {
    if SHARED_ENTRIES > 0 {
        workgroupBarrier();
    } else {
        storageBarrier();
    }
}

fn take_island(index: u32) {
    let at = WORDS_PER_ISLAND * index;
    island = Island(
        links[at], links[at + 1], links[at + 2], links[at + 3],
        links[at + 4], links[at + 5], links[at + 6], links[at + 7],
    );
}

// Makes a block the part at hand. The first word of its record holds five numbers of four bits.
fn take_block(block: u32) {
    let at = island.links + WORDS_PER_BLOCK * block;
    let shape = links[at];
    part.stride = 1;
    part.form = extractBits(shape, 0, 4);
    part.kind = extractBits(shape, 4, 4);
    part.rows = extractBits(shape, 8, 4);
    part.compliance = extractBits(shape, 12, 4);
    part.jacobian = extractBits(shape, 16, 4);
    part.constants = island.constants + links[at + 1];
    part.links = island.links + links[at + 2];
    part.impulses = island.impulses + links[at + 3];
}

fn first_block_of(round: u32) -> u32 {
    return links[island.links + WORDS_PER_BLOCK * island.blocks + round];
}

fn team_size() -> u32 {
    return select(1u, island.team, TAKES_MATRIX);
}

// What a lane has found of the block that its team works on.
struct Turn {
    // It is the first of a team that has a block.
    leads: bool,
    response: vec,
}

// Gives the teams the blocks from `first` to `end`. All lanes must call it.
fn take_turn(lane: u32, first: u32, end: u32) -> Turn {
    let team = team_size();
    let block = first + lane / team;
    var response = vec(0);
    if block < end {
        take_block(block);
        response = response_of(0, lane % team, team);
    }
    if TAKES_MATRIX && team > 1 {
        response = team_sum(lane, team, response);
    }
    return Turn(block < end && lane % team == 0, response);
}

// Recomputes the state from the impulses.
fn refresh(lane: u32) {
    for (var entry = lane; entry < island.entries; entry += LANES) {
        bring_to_rest(entry);
    }
    share_state();
    for (var round = 0u; round < island.rounds; round++) {
        let block = first_block_of(round) + lane / team_size();
        if block < first_block_of(round + 1) && lane % team_size() == 0 {
            take_block(block);
            load_block(0);
        }
        share_state();
    }
}

// Returns this lane's sums of `update_block`.
fn sweep(lane: u32, beta: real) -> vec2<real> {
    if HAS_MOMENTUM || model[IS_JACOBI] != 0 {
        for (var entry = lane; entry < island.entries; entry += LANES) {
            if HAS_MOMENTUM {
                extrapolate_entry(entry, island.entries + entry, beta);
            } else {
                set_state(island.entries + entry, state_at(entry));
            }
        }
        share_state();
    }
    read_state = select(0u, island.entries, model[IS_JACOBI] != 0);
    var sums = vec2<real>(0);
    for (var round = 0u; round < island.rounds; round++) {
        let turn = take_turn(lane, first_block_of(round), first_block_of(round + 1));
        if turn.leads {
            sums += update_block(0, turn.response, beta);
        }
        share_state();
    }
    return sums;
}

// ‖F‖² and ‖mγ‖². The blocks need no rounds here, so a lane reads impulses that others wrote.
fn measure(lane: u32) -> vec2<real> {
    storageBarrier();
    read_state = 0;
    var sums = vec2<real>(0);
    for (var first = 0u; first < island.blocks; first += LANES / team_size()) {
        let turn = take_turn(lane, first, island.blocks);
        if turn.leads {
            sums += measure_block(0, turn.response);
        }
    }
    storageBarrier();
    return workgroup_sum(lane, sums);
}

fn held_entries() -> u32 {
    let copies = select(1u, 2u, HAS_MOMENTUM);
    return select(0u, copies * island.entries, SHARED_ENTRIES > 0);
}

@compute @workgroup_size(LANES)
fn solve_island(
    @builtin(workgroup_id) id: vec3<u32>,
    @builtin(local_invocation_index) lane: u32,
) {
    var solve = progress[id.x];
    if solve.allowance == 0 {
        return;
    }
    take_island(id.x);
    for (var entry = lane; entry < held_entries(); entry += LANES) {
        shared_state[entry] = state[island.state + entry];
    }
    // The first lane must not store the progress before the last has read it.
    storageBarrier();
    workgroupBarrier();

    for (var done = 0u; done < solve.allowance && solve.standing == RUNNING; done++) {
        if is_refresh_due(solve.sweeps) {
            refresh(lane);
        }
        let test_sweep = next_test(solve.sweeps);
        var step_sums = sweep(lane, beta_of(solve));
        if HAS_MOMENTUM {
            if is_step_measured(solve) {
                step_sums = workgroup_sum(lane, step_sums);
            }
            steer(&solve, step_sums);
        } else {
            solve.sweeps++;
        }
        if solve.is_tested != 0 && solve.sweeps == test_sweep {
            apply_test(&solve, measure(lane));
        }
    }

    for (var entry = lane; entry < held_entries(); entry += LANES) {
        state[island.state + entry] = shared_state[entry];
    }
    if lane == 0 {
        progress[id.x] = solve;
    }
}
