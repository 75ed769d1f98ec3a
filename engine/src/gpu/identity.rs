//! Whether two handles are of one device.

/// wgpu's `==` compares numbers that each instance counts by itself, so the first devices of two instances are
/// equal. An error scope belongs to one device, though. So this makes an error on `new`, and sees whose scope gets it.
pub(crate) fn same_device(old: &wgpu::Device, new: &wgpu::Device) -> bool {
    // In a browser the numbers are counted for the whole page.
    if old != new || cfg!(target_family = "wasm") {
        return old == new;
    }
    let of_new = new.push_error_scope(wgpu::ErrorFilter::Validation);
    let of_old = old.push_error_scope(wgpu::ErrorFilter::Validation);
    let unusable = wgpu::BufferDescriptor {
        label: Some("identity probe"),
        size: 0,
        usage: wgpu::BufferUsages::empty(),
        mapped_at_creation: false,
    };
    drop(new.create_buffer(&unusable));
    let same = pollster::block_on(of_old.pop()).is_some();
    drop(of_new);
    same
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_support::test_gpu;

    #[test]
    fn the_first_devices_of_two_instances_differ() {
        if test_gpu(&Default::default()).is_none() {
            return;
        }
        let open = || {
            let instance =
                wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
            let adapter = pollster::block_on(instance.request_adapter(&Default::default())).unwrap();
            pollster::block_on(adapter.request_device(&Default::default())).unwrap().0
        };
        let [first, second] = [open(), open()];
        assert!(same_device(&first, &first.clone()));
        assert!(!same_device(&first, &second));
    }
}
