//! Runs kernels from SPIR-V on Intel's OpenCL CPU runtime.
//!
//! ```no_run
//! # let words: &[u32] = &[];
//! use spvd_tests::opencl::{self, Argument};
//! let mut sums = [0u32; 4];
//! opencl::run(words, "add", 4, &mut [Argument::buffer(&mut sums), Argument::value(&10u32)]);
//! ```
#![allow(unsafe_code, reason = "OpenCL is a C API")]

use std::{
    ffi::{CStr, CString, c_char, c_void},
    ptr::{null, null_mut},
    sync::OnceLock,
};

use bytemuck::Pod;
use libloading::Library;

use crate::tools;

/// One argument of a kernel.
pub enum Argument<'a> {
    /// Global or constant memory, which is read back after the run.
    Buffer(&'a mut [u8]),
    /// A scalar, vector or structure passed by value.
    Value(&'a [u8]),
    /// Local memory of this many bytes.
    Local(usize),
    /// A 2D image of four unsigned bytes a texel, which is read back after the run.
    Image { width: usize, texels: &'a mut [[u8; 4]] },
    /// An empty pipe with room for this many 32-bit packets.
    Pipe(u32),
}

impl<'a> Argument<'a> {
    pub fn buffer<T: Pod>(elements: &'a mut [T]) -> Self {
        Self::Buffer(bytemuck::cast_slice_mut(elements))
    }

    pub fn value<T: Pod>(value: &'a T) -> Self {
        Self::Value(bytemuck::bytes_of(value))
    }

    pub fn bytes(bytes: &'a [u8]) -> Self {
        Self::Value(bytes)
    }
}

/// Builds the module and runs one of its kernels on `items` work-items in a row.
#[track_caller]
pub fn run(words: &[u32], kernel: &str, items: usize, arguments: &mut [Argument]) {
    Program::new(words).run(kernel, &[items], None, arguments);
}

/// A module that the driver has built. Building is the slow part, so keep it for several runs.
pub struct Program(Handle);

impl Program {
    #[track_caller]
    pub fn new(words: &[u32]) -> Self {
        Self::with_options(words, c"")
    }

    /// As [`new`](Self::new), with options for the driver's compiler.
    #[track_caller]
    pub fn with_options(words: &[u32], options: &CStr) -> Self {
        let Driver { device, context, .. } = driver();
        // SAFETY: the handles are live, and every length is that of the memory beside it.
        unsafe {
            let (il, size) = (words.as_ptr().cast(), size_of_val(words));
            let program = Self(create("a program", |status| clCreateProgramWithIL(*context, il, size, status)));
            if clBuildProgram(program.0, 1, device, options.as_ptr(), null(), null()) != 0 {
                let (mut log, mut length) = (vec![0u8; 1 << 20], 0);
                clGetProgramBuildInfo(program.0, *device, BUILD_LOG, log.len(), log.as_mut_ptr(), &mut length);
                log.truncate(length);
                panic!("the OpenCL driver refused the module:\n{}", String::from_utf8_lossy(&log));
            }
            program
        }
    }

    /// Runs a kernel over `global` work-items, in work-groups of `local` or of the driver's choice.
    #[track_caller]
    pub fn run(&self, kernel: &str, global: &[usize], local: Option<&[usize]>, arguments: &mut [Argument]) {
        assert!(local.is_none_or(|local| local.len() == global.len()), "the two sizes differ in dimensions");
        let context = driver().context;
        let name = CString::new(kernel).expect("a kernel's name has no NUL");
        // SAFETY: the handles are live, every length is that of the memory beside it, and reads block until done.
        unsafe {
            let queue = create("a queue", |status| clCreateCommandQueue(context, driver().device, 0, status));
            let kernel = create(kernel, |status| clCreateKernel(self.0, name.as_ptr(), status));
            let (mut buffers, mut images) = (Vec::new(), Vec::new());
            let set_object =
                |index, object: Handle| clSetKernelArg(kernel, index, size_of::<Handle>(), (&raw const object).cast());
            for (index, argument) in (0..).zip(arguments) {
                let status = match argument {
                    Argument::Value(bytes) => clSetKernelArg(kernel, index, bytes.len(), bytes.as_ptr()),
                    Argument::Local(size) => clSetKernelArg(kernel, index, *size, null()),
                    Argument::Buffer(bytes) => {
                        let (size, host) = (bytes.len(), bytes.as_ptr());
                        let buffer = create("a buffer", |s| clCreateBuffer(context, COPY_HOST_POINTER, size, host, s));
                        buffers.push((buffer, bytes));
                        set_object(index, buffer)
                    }
                    Argument::Image { width, texels } => {
                        let ([width, height], host) = ([*width, texels.len() / *width], texels.as_ptr().cast());
                        let image = create("an image", |status| {
                            clCreateImage2D(context, COPY_HOST_POINTER, &RGBA_BYTES, width, height, 0, host, status)
                        });
                        images.push((image, [width, height, 1], texels));
                        set_object(index, image)
                    }
                    Argument::Pipe(packets) => set_object(
                        index,
                        create("a pipe", |status| clCreatePipe(context, 0, 4, *packets, null(), status)),
                    ),
                };
                check(&format!("set argument {index}"), status);
            }
            let (rank, local) = (global.len() as u32, local.map_or(null(), <[usize]>::as_ptr));
            let global = global.as_ptr();
            check("run", clEnqueueNDRangeKernel(queue, kernel, rank, null(), global, local, 0, null(), null()));
            check("finish", clFinish(queue));
            for (buffer, bytes) in buffers {
                let (size, host) = (bytes.len(), bytes.as_mut_ptr());
                check("read a buffer", clEnqueueReadBuffer(queue, buffer, 1, 0, size, host, 0, null(), null()));
                clReleaseMemObject(buffer);
            }
            for (image, size, texels) in images {
                let host = texels.as_mut_ptr().cast();
                check(
                    "read an image",
                    clEnqueueReadImage(queue, image, 1, &[0; 3], &size, 0, 0, host, 0, null(), null()),
                );
                clReleaseMemObject(image);
            }
            clReleaseKernel(kernel);
            clReleaseCommandQueue(queue);
        }
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        // SAFETY: this is the program's only owner.
        unsafe { clReleaseProgram(self.0) };
    }
}

/// Gives the device the default queue that kernels enqueue on.
pub fn create_device_queue() {
    let Driver { device, context } = driver();
    // SAFETY: the handles are live, and the list of properties ends in zero.
    create("a device queue", |s| unsafe { clCreateCommandQueueWithProperties(*context, *device, &DEVICE_QUEUE, s) });
}

/// An OpenCL object. All but kernels, which never leave one call here, may be shared among threads.
#[derive(Clone, Copy)]
#[repr(transparent)]
struct Handle(usize);

const DEVICE_TYPE_CPU: u64 = 1 << 1;
const COPY_HOST_POINTER: u64 = 1 << 5;
/// `CL_RGBA` and `CL_UNSIGNED_INT8`.
const RGBA_BYTES: [u32; 2] = [0x10B5, 0x10DA];
/// `CL_QUEUE_PROPERTIES`: out of order, on the device, and its default.
const DEVICE_QUEUE: [u64; 3] = [0x1093, 0b1101, 0];
const BUILD_LOG: u32 = 0x1183;

struct Driver {
    device: Handle,
    context: Handle,
}

fn driver() -> &'static Driver {
    static DRIVER: OnceLock<Driver> = OnceLock::new();
    // SAFETY: each call is given room for the one handle that it is asked for.
    DRIVER.get_or_init(|| unsafe {
        let (mut platform, mut device) = (Handle(0), Handle(0));
        check("find a platform", clGetPlatformIDs(1, &mut platform, null_mut()));
        check("find a CPU device", clGetDeviceIDs(platform, DEVICE_TYPE_CPU, 1, &mut device, null_mut()));
        let context = create("a context", |status| clCreateContext(null(), 1, &device, null(), null(), status));
        Driver { device, context }
    })
}

/// The driver itself, not a loader, so that no environment variable has to name it.
fn library() -> &'static Library {
    static LIBRARY: OnceLock<Library> = OnceLock::new();
    let path = || tools::installed("opencl/lib/intel-ocl-cpu/libintelocl.so");
    // SAFETY: the driver is made to be loaded at run time, and is never unloaded.
    LIBRARY.get_or_init(|| unsafe { Library::new(path()) }.expect("the OpenCL driver loads"))
}

#[track_caller]
fn check(action: &str, status: i32) {
    assert!(status == 0, "OpenCL could not {action}: error {status}");
}

#[track_caller]
fn create(what: &str, call: impl FnOnce(&mut i32) -> Handle) -> Handle {
    let mut status = 0;
    let handle = call(&mut status);
    check(&format!("create {what}"), status);
    handle
}

macro_rules! driver_functions {
    ($(fn $name:ident($($parameter:ident: $type:ty),*) -> $result:ty;)*) => {$(
        #[allow(non_snake_case, clippy::too_many_arguments)]
        unsafe fn $name($($parameter: $type),*) -> $result {
            // SAFETY: the signatures below are those of the OpenCL headers; the caller answers for the arguments.
            unsafe {
                let function = library().get::<unsafe extern "C" fn($($type),*) -> $result>(stringify!($name));
                function.expect("the driver has every OpenCL 2.1 function")($($parameter),*)
            }
        }
    )*};
}

type Unused = *const c_void;

driver_functions! {
    fn clGetPlatformIDs(room: u32, platforms: *mut Handle, count: *mut u32) -> i32;
    fn clGetDeviceIDs(platform: Handle, kind: u64, room: u32, devices: *mut Handle, count: *mut u32) -> i32;
    fn clCreateContext(
        properties: Unused, count: u32, devices: *const Handle, notify: Unused, data: Unused, status: *mut i32
    ) -> Handle;
    fn clCreateCommandQueue(context: Handle, device: Handle, properties: u64, status: *mut i32) -> Handle;
    fn clCreateProgramWithIL(context: Handle, il: *const u8, size: usize, status: *mut i32) -> Handle;
    fn clBuildProgram(
        program: Handle, count: u32, devices: *const Handle, options: *const c_char, notify: Unused, data: Unused
    ) -> i32;
    fn clGetProgramBuildInfo(
        program: Handle, device: Handle, name: u32, room: usize, value: *mut u8, size: *mut usize
    ) -> i32;
    fn clCreateKernel(program: Handle, name: *const c_char, status: *mut i32) -> Handle;
    fn clCreateBuffer(context: Handle, flags: u64, size: usize, host: *const u8, status: *mut i32) -> Handle;
    fn clCreateImage2D(
        context: Handle, flags: u64, format: *const [u32; 2], width: usize, height: usize, pitch: usize,
        host: *const u8, status: *mut i32
    ) -> Handle;
    fn clCreatePipe(context: Handle, flags: u64, size: u32, count: u32, properties: Unused, status: *mut i32) -> Handle;
    fn clCreateCommandQueueWithProperties(
        context: Handle, device: Handle, properties: *const [u64; 3], status: *mut i32
    ) -> Handle;
    fn clEnqueueReadImage(
        queue: Handle, image: Handle, blocking: u32, origin: *const [usize; 3], size: *const [usize; 3], row: usize,
        slice: usize, host: *mut u8, waits: u32, wait_list: Unused, event: Unused
    ) -> i32;
    fn clSetKernelArg(kernel: Handle, index: u32, size: usize, value: *const u8) -> i32;
    fn clEnqueueNDRangeKernel(
        queue: Handle, kernel: Handle, rank: u32, offset: Unused, global: *const usize, local: *const usize,
        waits: u32, wait_list: Unused, event: Unused
    ) -> i32;
    fn clEnqueueReadBuffer(
        queue: Handle, buffer: Handle, blocking: u32, offset: usize, size: usize, host: *mut u8,
        waits: u32, wait_list: Unused, event: Unused
    ) -> i32;
    fn clFinish(queue: Handle) -> i32;
    fn clReleaseMemObject(buffer: Handle) -> i32;
    fn clReleaseKernel(kernel: Handle) -> i32;
    fn clReleaseCommandQueue(queue: Handle) -> i32;
    fn clReleaseProgram(program: Handle) -> i32;
}
