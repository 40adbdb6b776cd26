//! lavapipe's devices. One has everything. Under `tests/vulkan-layers`, each has just what reflection names for its
//! modules, and Khronos's validation layers judge whether that is enough.

use std::{
    cell::RefCell,
    collections::{BTreeMap, BTreeSet},
    ffi::{CStr, CString, c_void},
    fmt::Debug,
    sync::{LazyLock, Mutex},
};

use ash::{Device, Entry, Instance, vk};
use libloading::Library;

use crate::tools;

pub struct Driver {
    pub device: Device,
    pub queue: Mutex<vk::Queue>,
    pub has_addresses: bool,
}

/// The names of features and extensions.
type Names = BTreeSet<String>;

static IS_VALIDATED: LazyLock<bool> = LazyLock::new(|| std::env::var_os("SPVD_VULKAN_LAYERS").is_some());

const ALL_EXTENSIONS: [&str; 5] = [
    "VK_EXT_shader_atomic_float",
    "VK_EXT_shader_atomic_float2",
    "VK_EXT_shader_image_atomic_int64",
    "VK_KHR_compute_shader_derivatives",
    "VK_KHR_shader_maximal_reconvergence",
];

thread_local! {
    static COMPLAINTS: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

pub fn for_modules(modules: &[&[u32]]) -> &'static Driver {
    static DRIVERS: Mutex<BTreeMap<Option<Names>, &Driver>> = Mutex::new(BTreeMap::new());
    let names = IS_VALIDATED.then(|| {
        let requirements = modules.iter().filter_map(|words| spvd_reflection::reflect(words).vulkan);
        // Drawing needs the first of these, and a stage that reads only part of another's vector the second.
        requirements
            .flat_map(|it| [it.features, it.extensions])
            .flatten()
            .chain(["dynamicRendering", "maintenance4"].map(String::from))
            .collect()
    });
    let mut drivers = DRIVERS.lock().expect("no earlier device was refused");
    drivers.entry(names).or_insert_with_key(|names| Box::leak(Box::new(create(names.as_ref()))))
}

/// Fails on what the layers have reported to this thread.
#[track_caller]
pub fn assert_no_complaints() {
    let complaints = COMPLAINTS.take();
    assert!(complaints.is_empty(), "the validation layers report:\n{}", complaints.join("\n"));
}

unsafe extern "system" fn note_complaint(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT,
    _: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: the layers pass a message.
    let message = unsafe { CStr::from_ptr((*data).p_message) };
    COMPLAINTS.with_borrow_mut(|complaints| complaints.push(message.to_string_lossy().into_owned()));
    vk::FALSE
}

/// Without the layers, it loads the driver itself, so that no environment variable has to name it.
// SAFETY: the entry function has this type in every driver and loader, and the library stays loaded for good.
static INSTANCE: LazyLock<Instance> = LazyLock::new(|| unsafe {
    let (file, function) = match *IS_VALIDATED {
        true => ("validation/lib/libvulkan.so.1", "vkGetInstanceProcAddr"),
        false => ("lavapipe/lib/libvulkan_lvp.so", "vk_icdGetInstanceProcAddr"),
    };
    let library = Box::leak(Box::new(Library::new(tools::installed(file)).expect("the library loads")));
    let entry = Entry::from_static_fn(ash::StaticFn {
        get_instance_proc_addr: *library.get(function).expect("it is Vulkan's"),
    });
    let application = vk::ApplicationInfo::default().api_version(vk::make_api_version(0, 1, 4, 0));
    let info = vk::InstanceCreateInfo::default().application_info(&application);
    if !*IS_VALIDATED {
        return entry.create_instance(&info, None).expect("a Vulkan instance");
    }
    let (layers, extensions) = ([c"VK_LAYER_KHRONOS_validation".as_ptr()], [vk::EXT_DEBUG_UTILS_NAME.as_ptr()]);
    let info = info.enabled_layer_names(&layers).enabled_extension_names(&extensions);
    let instance = entry.create_instance(&info, None).expect("a Vulkan instance with the layers");
    let messenger = vk::DebugUtilsMessengerCreateInfoEXT::default()
        .message_severity(vk::DebugUtilsMessageSeverityFlagsEXT::ERROR)
        .message_type(vk::DebugUtilsMessageTypeFlagsEXT::VALIDATION)
        .pfn_user_callback(Some(note_complaint));
    ash::ext::debug_utils::Instance::new(&entry, &instance)
        .create_debug_utils_messenger(&messenger, None)
        .expect("a messenger");
    instance
});

/// Switches off each feature that is not named. `Debug` lists a structure's Booleans, and they lie in a row from `first`.
unsafe fn keep_named(structure: String, first: *mut vk::Bool32, names: &Names) {
    let names: Names = names.iter().map(|name| name.to_lowercase()).collect();
    let fields = structure
        .split([',', '{', '}'])
        .filter_map(|field| field.trim().strip_suffix(": 0").or(field.trim().strip_suffix(": 1")));
    for (index, field) in fields.enumerate() {
        if !names.contains(&field.replace('_', "")) {
            // SAFETY: the caller's structure has this many Booleans.
            unsafe { *first.add(index) = vk::FALSE };
        }
    }
}

/// The same, for a structure that starts with a type and a pointer.
unsafe fn restrict<T: Debug>(structure: &mut T, names: &Names) {
    // SAFETY: the Booleans follow that header.
    unsafe {
        keep_named(format!("{structure:?}"), (&raw mut *structure).cast::<vk::BaseOutStructure>().add(1).cast(), names)
    }
}

/// With everything, unless there are `names`.
fn create(names: Option<&Names>) -> Driver {
    let mut core_1_1 = vk::PhysicalDeviceVulkan11Features::default();
    let mut core_1_2 = vk::PhysicalDeviceVulkan12Features::default();
    let mut core_1_3 = vk::PhysicalDeviceVulkan13Features::default();
    let mut float_atomics = vk::PhysicalDeviceShaderAtomicFloatFeaturesEXT::default();
    let mut more_float_atomics = vk::PhysicalDeviceShaderAtomicFloat2FeaturesEXT::default();
    let mut image_atomics = vk::PhysicalDeviceShaderImageAtomicInt64FeaturesEXT::default();
    let mut derivatives = vk::PhysicalDeviceComputeShaderDerivativesFeaturesNV::default();
    let mut reconvergence = vk::PhysicalDeviceShaderMaximalReconvergenceFeaturesKHR::default();
    let extensions: Vec<CString> = match names {
        Some(names) => {
            names.iter().filter(|name| name.starts_with("VK_")).flat_map(|name| CString::new(&**name)).collect()
        }
        None => ALL_EXTENSIONS.into_iter().flat_map(CString::new).collect(),
    };
    let extensions: Vec<_> = extensions.iter().map(|name| name.as_ptr()).collect();
    let queues = [vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])];
    // SAFETY: every structure of the chain lives until the device is made.
    unsafe {
        let physical = INSTANCE.enumerate_physical_devices().expect("lavapipe's device")[0];
        let mut features = vk::PhysicalDeviceFeatures2::default()
            .push_next(&mut core_1_1)
            .push_next(&mut core_1_2)
            .push_next(&mut core_1_3)
            .push_next(&mut float_atomics)
            .push_next(&mut more_float_atomics)
            .push_next(&mut image_atomics)
            .push_next(&mut derivatives)
            .push_next(&mut reconvergence);
        INSTANCE.get_physical_device_features2(physical, &mut features);
        let (mut core_1_0, chain) = (features.features, features.p_next);
        if let Some(names) = names {
            keep_named(format!("{core_1_0:?}"), (&raw mut core_1_0).cast(), names);
            restrict(&mut core_1_1, names);
            restrict(&mut core_1_2, names);
            restrict(&mut core_1_3, names);
            restrict(&mut float_atomics, names);
            restrict(&mut more_float_atomics, names);
            restrict(&mut image_atomics, names);
            restrict(&mut derivatives, names);
            restrict(&mut reconvergence, names);
        }
        let info = vk::DeviceCreateInfo { p_next: chain, ..Default::default() }
            .queue_create_infos(&queues)
            .enabled_extension_names(&extensions)
            .enabled_features(&core_1_0);
        let device = INSTANCE.create_device(physical, &info, None).expect("a Vulkan device");
        // What the layers say of the device is about these tests, not about a module.
        COMPLAINTS.take();
        Driver {
            queue: Mutex::new(device.get_device_queue(0, 0)),
            device,
            has_addresses: core_1_2.buffer_device_address == vk::TRUE,
        }
    }
}
