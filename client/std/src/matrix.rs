//! A matrix that glam lacks.

use crate::glam::{Affine3A, Mat3, Mat3A, Mat4, Vec3};

/// An affine transform as four columns of three rows. The last is the translation.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
#[allow(missing_docs)]
pub struct Matrix4x3 {
    pub x_axis: Vec3,
    pub y_axis: Vec3,
    pub z_axis: Vec3,
    pub w_axis: Vec3,
}

impl Matrix4x3 {
    /// The same transform.
    #[inline]
    pub fn from_affine3a(affine: Affine3A) -> Self {
        Self::from_mat3_translation(affine.matrix3.into(), affine.translation.into())
    }

    /// With no translation.
    #[inline]
    pub fn from_mat3(mat3: Mat3) -> Self {
        Self::from_mat3_translation(mat3, Vec3::ZERO)
    }

    /// From its two parts.
    #[inline]
    pub fn from_mat3_translation(Mat3 { x_axis, y_axis, z_axis }: Mat3, translation: Vec3) -> Self {
        Self { x_axis, y_axis, z_axis, w_axis: translation }
    }

    /// Without the last row.
    #[inline]
    pub fn from_mat4(mat4: Mat4) -> Self {
        Self::from_affine3a(Affine3A::from_mat4(mat4))
    }

    /// The same transform.
    #[inline]
    pub fn to_affine3a(self) -> Affine3A {
        Affine3A::from_mat3_translation(self.to_mat3(), self.w_axis)
    }

    /// Without the translation.
    #[inline]
    pub fn to_mat3a(self) -> Mat3A {
        self.to_mat3().into()
    }

    /// Without the translation.
    #[inline]
    pub fn to_mat3(self) -> Mat3 {
        Mat3::from_cols(self.x_axis, self.y_axis, self.z_axis)
    }

    /// With a last row of 0, 0, 0, 1.
    #[inline]
    pub fn to_mat4(self) -> Mat4 {
        self.to_affine3a().into()
    }
}
