//! An instance of Vulkan 1.2 under the Khronos validation layer, which then allows nothing of later versions.
//!
//! Replay makes its instance and its pipelines on other threads, so the layer's errors are kept for the whole process.

use std::{
    collections::BTreeMap,
    ffi::{CStr, c_char, c_void},
    mem,
    sync::Mutex,
};

use ash::{ext::debug_utils, vk};

use super::intercept::{instance_function, real_entry};

static ERRORS: Mutex<Vec<String>> = Mutex::new(Vec::new());
static MESSENGERS: Mutex<BTreeMap<vk::Instance, vk::DebugUtilsMessengerEXT>> = Mutex::new(BTreeMap::new());

pub fn take_errors() -> Vec<String> {
    mem::take(&mut ERRORS.lock().unwrap())
}

pub unsafe extern "system" fn validated_function(
    instance: vk::Instance,
    name: *const c_char,
) -> vk::PFN_vkVoidFunction {
    let address = match unsafe { CStr::from_ptr(name) }.to_bytes() {
        b"vkCreateInstance" => create_instance as *const (),
        b"vkDestroyInstance" => destroy_instance as *const (),
        _ => return unsafe { instance_function(instance, name) },
    };
    unsafe { mem::transmute(address) }
}

unsafe extern "system" fn create_instance(
    _: *const vk::InstanceCreateInfo,
    _: *const c_void,
    out: *mut vk::Instance,
) -> vk::Result {
    let program = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_2);
    let layers = [c"VK_LAYER_KHRONOS_validation".as_ptr()];
    let extensions = [debug_utils::NAME.as_ptr(), vk::EXT_VALIDATION_FEATURES_NAME.as_ptr()];
    let checks = [vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION];
    let mut checks = vk::ValidationFeaturesEXT::default().enabled_validation_features(&checks);
    let info = vk::InstanceCreateInfo::default()
        .application_info(&program)
        .enabled_layer_names(&layers)
        .enabled_extension_names(&extensions)
        .push_next(&mut checks);
    let listener = vk::DebugUtilsMessengerCreateInfoEXT::default()
        .message_severity(vk::DebugUtilsMessageSeverityFlagsEXT::ERROR)
        .message_type(vk::DebugUtilsMessageTypeFlagsEXT::VALIDATION)
        .pfn_user_callback(Some(keep_error));
    let created = unsafe { real_entry().create_instance(&info, None) }.and_then(|instance| unsafe {
        let messenger =
            debug_utils::Instance::new(real_entry(), &instance).create_debug_utils_messenger(&listener, None)?;
        MESSENGERS.lock().unwrap().insert(instance.handle(), messenger);
        *out = instance.handle();
        Ok(())
    });
    created.err().unwrap_or(vk::Result::SUCCESS)
}

unsafe extern "system" fn destroy_instance(handle: vk::Instance, _: *const c_void) {
    let messenger = MESSENGERS.lock().unwrap().remove(&handle).unwrap_or_default();
    unsafe {
        let instance = ash::Instance::load(real_entry().static_fn(), handle);
        debug_utils::Instance::new(real_entry(), &instance).destroy_debug_utils_messenger(messenger, None);
        instance.destroy_instance(None);
    }
}

unsafe extern "system" fn keep_error(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT,
    _: *mut c_void,
) -> vk::Bool32 {
    let message = unsafe { (*data).message_as_c_str() }.unwrap_or_default();
    ERRORS.lock().unwrap().push(message.to_string_lossy().into_owned());
    vk::FALSE
}
