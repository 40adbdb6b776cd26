//! The optional operands of [`ImageWithMethods`](super::ImageWithMethods): `sample_with::bias(1.0)`.

/// An operand that its type shows to be there or not.
pub trait OptionTy {
    /// Whether it is there.
    const EXISTS: bool;
}

/// No operand.
pub struct NoneTy;

/// An operand.
pub struct SomeTy<T>(pub T);

impl OptionTy for NoneTy {
    const EXISTS: bool = false;
}

impl<T> OptionTy for SomeTy<T> {
    const EXISTS: bool = true;
}

/// A set of operands. Vulkan takes at most one of them at a time.
pub struct SampleParams<B: OptionTy, L: OptionTy, G: OptionTy, S: OptionTy> {
    /// What is added to the level of detail.
    pub bias: B,
    /// The level of detail.
    pub lod: L,
    /// The coordinate's derivatives across and down the screen.
    pub grad: G,
    /// Which sample of a texel.
    pub sample_index: S,
}

/// A bias.
#[inline(always)]
pub fn bias<B>(bias: B) -> SampleParams<SomeTy<B>, NoneTy, NoneTy, NoneTy> {
    SampleParams { bias: SomeTy(bias), lod: NoneTy, grad: NoneTy, sample_index: NoneTy }
}

/// A level of detail.
#[inline(always)]
pub fn lod<L>(lod: L) -> SampleParams<NoneTy, SomeTy<L>, NoneTy, NoneTy> {
    SampleParams { bias: NoneTy, lod: SomeTy(lod), grad: NoneTy, sample_index: NoneTy }
}

/// Gradients.
#[inline(always)]
pub fn grad<T>(grad_x: T, grad_y: T) -> SampleParams<NoneTy, NoneTy, SomeTy<(T, T)>, NoneTy> {
    SampleParams { bias: NoneTy, lod: NoneTy, grad: SomeTy((grad_x, grad_y)), sample_index: NoneTy }
}

/// A sample.
#[inline(always)]
pub fn sample_index<S>(sample_index: S) -> SampleParams<NoneTy, NoneTy, NoneTy, SomeTy<S>> {
    SampleParams { bias: NoneTy, lod: NoneTy, grad: NoneTy, sample_index: SomeTy(sample_index) }
}
