//! The drivers' runners, checked on modules that spvd had no part in.

use spvd_tests::{
    assemble,
    opencl::{self, Argument},
    try_validate,
    vulkan::{self, Resources},
};

const KERNEL: &str = r#"
    OpCapability Addresses
    OpCapability Kernel
    OpCapability Int64
    OpMemoryModel Physical64 OpenCL
    OpEntryPoint Kernel %main "add" %id
    OpDecorate %id BuiltIn GlobalInvocationId
    %void = OpTypeVoid
    %u32 = OpTypeInt 32 0
    %u64 = OpTypeInt 64 0
    %ids = OpTypeVector %u64 3
    %input = OpTypePointer Input %ids
    %global = OpTypePointer CrossWorkgroup %u32
    %signature = OpTypeFunction %void %global %u32
    %id = OpVariable %input Input
    %main = OpFunction %void None %signature
    %data = OpFunctionParameter %global
    %amount = OpFunctionParameter %u32
    %entry = OpLabel
    %xyz = OpLoad %ids %id
    %x = OpCompositeExtract %u64 %xyz 0
    %at = OpInBoundsPtrAccessChain %global %data %x
    %old = OpLoad %u32 %at
    %new = OpIAdd %u32 %old %amount
    OpStore %at %new
    OpReturn
    OpFunctionEnd"#;

const SHADER: &str = r#"
    OpCapability Shader
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main" %data %uniform %pushed
    OpExecutionMode %main LocalSize 1 1 1
    OpDecorate %block Block
    OpMemberDecorate %block 0 Offset 0
    OpDecorate %data DescriptorSet 1
    OpDecorate %data Binding 2
    OpDecorate %uniform DescriptorSet 0
    OpDecorate %uniform Binding 0
    OpDecorate %special SpecId 7
    %void = OpTypeVoid
    %u32 = OpTypeInt 32 0
    %block = OpTypeStruct %u32
    %storage_pointer = OpTypePointer StorageBuffer %block
    %uniform_pointer = OpTypePointer Uniform %block
    %pushed_pointer = OpTypePointer PushConstant %block
    %signature = OpTypeFunction %void
    %special = OpSpecConstant %u32 0
    %data = OpVariable %storage_pointer StorageBuffer
    %uniform = OpVariable %uniform_pointer Uniform
    %pushed = OpVariable %pushed_pointer PushConstant
    %main = OpFunction %void None %signature
    %entry = OpLabel
    %a_block = OpLoad %block %data
    %b_block = OpLoad %block %uniform
    %c_block = OpLoad %block %pushed
    %a = OpCompositeExtract %u32 %a_block 0
    %b = OpCompositeExtract %u32 %b_block 0
    %c = OpCompositeExtract %u32 %c_block 0
    %ab = OpIAdd %u32 %a %b
    %abc = OpIAdd %u32 %ab %c
    %sum = OpIAdd %u32 %abc %special
    %result = OpCompositeConstruct %block %sum
    OpStore %data %result
    OpReturn
    OpFunctionEnd"#;

#[test]
fn a_kernel_gets_its_arguments_and_its_buffer_comes_back() {
    let mut data = [1u32, 2, 3, 4];
    opencl::run(&assemble(KERNEL, "spv1.0"), "add", 3, &mut [Argument::buffer(&mut data), Argument::value(&10u32)]);
    assert_eq!(data, [11, 12, 13, 4]);
}

#[test]
fn a_shader_gets_every_kind_of_constant_and_its_buffer_comes_back() {
    let mut data = [1u32];
    let resources = Resources::new().storage(1, 2, &mut data).uniform(0, 0, &[20u32]).push_constants(&[300u32]);
    vulkan::dispatch(&assemble(SHADER, "vulkan1.3"), "main", [1, 1, 1], resources.specialize(7, 4000));
    assert_eq!(data, [4321]);
}

#[test]
fn the_validator_is_asked_about_the_named_environment() {
    let complaint = try_validate(&assemble(KERNEL, "spv1.0"), "vulkan1.3").unwrap_err();
    assert!(complaint.contains("Addresses"), "{complaint}");
}
